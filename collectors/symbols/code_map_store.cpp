#include "collectors/symbols/code_map_store.h"

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {
namespace {

// Followed by the scopes, the rows and the texts.
struct RecordHeader {
  std::uint32_t checksum;  // Of the rest of the record.
  std::uint32_t scopes, rows, text_bytes;
  std::uint64_t begin, end, merged_name;

  std::uint64_t record_size() const {
    return sizeof(RecordHeader) + scopes * sizeof(CodeMap::Scope) + rows * sizeof(CodeMap::Row) + text_bytes;
  }
};

std::string encode_record(const CodeMap& map) {
  std::string record;
  append_value(record, RecordHeader{0, static_cast<std::uint32_t>(map.scopes.size()),
                                    static_cast<std::uint32_t>(map.rows.size()),
                                    static_cast<std::uint32_t>(map.texts.size()), map.begin, map.end, map.merged_name});
  for (const CodeMap::Scope& scope : map.scopes) append_value(record, scope);
  for (const CodeMap::Row& row : map.rows) append_value(record, row);
  record += map.texts;
  const std::uint32_t checksum = checksum_of(std::string_view(record).substr(sizeof checksum));
  std::memcpy(record.data(), &checksum, sizeof checksum);
  return record;
}

template <typename Item>
std::vector<Item> take_items(std::string_view& bytes, std::size_t count) {
  std::vector<Item> items(count);
  if (count > 0) std::memcpy(items.data(), bytes.data(), count * sizeof(Item));
  bytes.remove_prefix(count * sizeof(Item));
  return items;
}

std::optional<CodeMap> decode_record(std::string_view record) {
  const auto header = value_at<RecordHeader>(record, 0);
  if (header.checksum != checksum_of(record.substr(sizeof header.checksum))) return std::nullopt;
  record.remove_prefix(sizeof header);
  CodeMap map{header.begin, header.end};
  map.scopes = take_items<CodeMap::Scope>(record, header.scopes);
  map.rows = take_items<CodeMap::Row>(record, header.rows);
  map.texts = record;
  map.merged_name = header.merged_name;
  return map;
}

}  // namespace

CodeMapStore::CodeMapStore(const std::string& identity) : path_(cache_file(identity + ".maps")), file_(path_) {
  std::string_view rest = file_.bytes();
  while (!rest.empty()) {
    const auto header = value_at<RecordHeader>(rest, 0);
    if (header.record_size() > rest.size()) {
      // Whatever is appended to a torn record could never be read.
      if (path_) unlink(path_->c_str());
      break;
    }
    records_[header.end] = rest.substr(0, header.record_size());
    rest.remove_prefix(header.record_size());
  }
}

const CodeMap* CodeMapStore::find(std::uint64_t address) {
  if (const auto map = maps_.upper_bound(address); map != maps_.end() && map->second.begin <= address) {
    return &map->second;
  }
  const auto record = records_.upper_bound(address);
  if (record == records_.end() || value_at<RecordHeader>(record->second, 0).begin > address) return nullptr;
  auto map = decode_record(record->second);
  return map ? &add(std::move(*map), false) : nullptr;
}

const CodeMap& CodeMapStore::add(CodeMap map, bool worth_saving) {
  if (worth_saving && path_) unsaved_ += encode_record(map);
  const std::uint64_t end = map.end;
  return maps_[end] = std::move(map);
}

void CodeMapStore::save() {
  if (path_ && !unsaved_.empty()) append_to_cache(*path_, std::exchange(unsaved_, {}));
}

}  // namespace whyslow::symbols
