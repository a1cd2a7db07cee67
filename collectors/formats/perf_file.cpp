#include "collectors/formats/perf_file.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include <bitset>

#include "collectors/formats/binaries.h"
#include "collectors/formats/limits.h"

namespace whyslow::formats::perf {
namespace {

// The records that perf adds to the kernel's.
enum OwnRecord : std::uint32_t {
  kAttributes = 64,
  kTracingData = 66,
  kBuildId = 67,
  kAuxTrace = 71,
  kFeature = 80,
  kCompressed = 81,
  kCompressedWithSize = 83
};
enum Feature : std::uint64_t { kBuildIds = 2, kArchitecture = 6, kEventNames = 12, kDirectory = 24 };

constexpr std::uint64_t kStreamHeaderBytes = 16;

Record take_record(Fields& fields) {
  const auto header = fields.next<perf_event_header>();
  return {header, fields.take(std::uint64_t{header.size} - sizeof header)};
}

std::string_view take_string(Fields& fields) { return Fields(fields.take(fields.next<std::uint32_t>())).text(); }

// For a file without names.
std::string default_name(const perf_event_attr& event) {
  // The upper half of a generic hardware event says which kind of core counts it.
  const bool is_generic = event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE;
  const std::uint64_t config = is_generic ? event.config & PERF_HW_EVENT_MASK : event.config;
  const bool is_software = event.type == PERF_TYPE_SOFTWARE;
  if (is_software && event.config == PERF_COUNT_SW_CPU_CLOCK) return "cpu-clock";
  if (is_software && event.config == PERF_COUNT_SW_TASK_CLOCK) return "task-clock";
  if (event.type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_CPU_CYCLES) return "cycles";
  return fmt::format("event-{}-{:#x}", event.type, config);
}

}  // namespace

File::File(Input& input) : input_(input) {
  if (!input.peek(8).starts_with("PERFILE2")) input.fail("this perf.data has the other byte order. Use `perf script`.");
  const std::string_view start = input.peek(kStreamHeaderBytes);
  if (start.size() < kStreamHeaderBytes) input.fail_cut_short("the header");
  if (Fields(start.substr(8)).next() == kStreamHeaderBytes) {
    input.take(kStreamHeaderBytes, {});
    return;
  }
  // The events' names and the build ids follow the samples, and are needed before them.
  if (input.regular_file() < 0) input = spooled(input);
  try {
    read_file_header();
  } catch (const Fields::Overrun&) {
    input.fail("the header of this perf.data is damaged");
  }
}

std::string File::read_section(Section section, std::string_view what) const {
  if (section.size > limit::kRecordBytes) {
    input_.fail_at(section.offset,
                   fmt::format("a section is longer than the limit of {} MiB", limit::kRecordBytes >> 20));
  }
  std::string bytes(section.size, '\0');
  if (pread(input_.regular_file(), bytes.data(), bytes.size(), static_cast<off_t>(section.offset)) !=
      std::ssize(bytes)) {
    input_.fail_at(section.offset,
                   fmt::format("the file ends before {}. It was cut short: copy or record it again.", what));
  }
  return bytes;
}

void File::read_file_header() {
  struct Header {
    std::uint64_t magic, size, attribute_size;
    Section attributes, data, unused;
    std::uint64_t features[4];
  };
  const auto header = input_.take<Header>("the header");
  if (header.data.size == 0) input_.fail("`perf record` was killed, or is still writing this file");
  if (header.attribute_size <= sizeof(Section) || header.data.offset < sizeof header) throw Fields::Overrun{};
  const std::string attributes = read_section(header.attributes, "its events");
  for (Fields fields(attributes); fields.size() > 0;) {
    const std::string_view event = fields.take(header.attribute_size - sizeof(Section));
    const std::string ids = read_section(fields.next<Section>(), "its events");
    add_event(event, Fields(ids));
  }
  const std::uint64_t data_end = header.data.offset + header.data.size;
  data_end_ = data_end;
  const std::bitset<64> features(header.features[0]);
  if (features[kDirectory]) input_.fail("this is one part of a `perf record --threads` folder. Use `perf script`.");
  const std::string table = read_section({data_end, features.count() * sizeof(Section)}, "the end of its samples");
  Fields sections(table);
  for (std::size_t number = 0; number < features.size(); ++number) {
    if (!features[number]) continue;
    const auto section = sections.next<Section>();
    if (number != kBuildIds && number != kArchitecture && number != kEventNames) continue;
    const std::string bytes = read_section(section, "its description");
    read_feature(number, Fields(bytes));
  }
  input_.skip(header.data.offset - sizeof header, "the header");
}

void File::add_event(std::string_view attributes, Fields ids) {
  if (events_.size() == limit::kSampleTypes) {
    input_.fail(fmt::format("there are more events than the limit of {}", limit::kSampleTypes));
  }
  Event event;
  std::memcpy(&event.attributes, attributes.data(), std::min(attributes.size(), sizeof event.attributes));
  event.name = default_name(event.attributes);
  while (ids.size() > 0) events_by_id_[ids.next()] = events_.size();
  events_.push_back(std::move(event));
}

void File::read_feature(std::uint64_t number, Fields fields) {
  if (number == kArchitecture) architecture_ = take_string(fields);
  while (number == kBuildIds && fields.size() > 0) read_build_id(take_record(fields));
  if (number != kEventNames) return;
  const auto count = fields.next<std::uint32_t>();
  const auto attribute_size = fields.next<std::uint32_t>();
  for (std::size_t event = 0; event < std::min<std::size_t>(count, events_.size()); ++event) {
    fields.take(attribute_size);
    const auto ids = fields.next<std::uint32_t>();
    events_[event].name = take_string(fields);
    fields.take(ids, sizeof(std::uint64_t));
  }
}

void File::read_build_id(const Record& record) {
  Fields fields(record.body);
  fields.next<std::int32_t>();  // A process id.
  constexpr std::uint16_t kHasSize = 1 << 15;
  constexpr std::size_t kLongest = 20;
  const std::string_view id = fields.take(24);
  const std::size_t size = (record.header.misc & kHasSize) != 0 ? static_cast<unsigned char>(id[kLongest]) : kLongest;
  build_ids_[std::string(fields.text())] = hexadecimal(id.substr(0, std::min(size, kLongest)));
}

std::size_t File::event_with_id(std::uint64_t id) const {
  const auto found = events_by_id_.find(id);
  return found == events_by_id_.end() ? 0 : found->second;
}

std::string File::build_id_of(std::string_view path) const {
  const auto found = build_ids_.find(std::string(path));
  return found == build_ids_.end() ? "" : found->second;
}

bool File::handle_own_record(const Record& record) {
  Fields fields(record.body);
  switch (record.header.type) {
    case kAttributes: {
      Fields start = fields;
      start.next<std::uint32_t>();
      const std::string_view attributes = fields.take(start.next<std::uint32_t>());
      add_event(attributes, fields);
      break;
    }
    case kFeature: {
      const std::uint64_t number = fields.next();
      read_feature(number, fields);
      break;
    }
    case kBuildId:
      read_build_id(record);
      break;
    case kTracingData:
      input_.skip((std::uint64_t{fields.next<std::uint32_t>()} + 7) / 8 * 8, "the tracepoint formats");
      break;
    case kAuxTrace:
      input_.skip(fields.next(), "a hardware trace");
      break;
    case kCompressed:
    case kCompressedWithSize:
      packed_ = record.header.type == kCompressed ? record.body : fields.take(fields.next());
      if (!zstd_) zstd_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
      break;
    default:
      return record.header.type > kAttributes && record.header.type != kFinishedRound;
  }
  return true;
}

// One zstd stream runs through all compressed records, and a record inside it may span two of them.
std::optional<Record> File::next_unpacked() {
  constexpr std::size_t kBlockBytes = 128 << 10;
  for (;;) {
    Fields fields(std::string_view(unpacked_).substr(unpacked_start_));
    if (fields.size() >= sizeof(perf_event_header) && fields.size() >= Fields(fields).next<perf_event_header>().size) {
      const Record record = take_record(fields);
      unpacked_start_ += record.header.size;
      return record;
    }
    if (packed_.empty() && !zstd_has_more_) return std::nullopt;
    unpacked_.erase(0, std::exchange(unpacked_start_, 0));
    const std::size_t kept = unpacked_.size();
    unpacked_.resize(kept + kBlockBytes);
    ZSTD_inBuffer from{packed_.data(), packed_.size(), 0};
    ZSTD_outBuffer into{unpacked_.data(), unpacked_.size(), kept};
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &into, &from);
    if (ZSTD_isError(status) != 0)
      input_.fail(fmt::format("the compressed data is damaged ({})", ZSTD_getErrorName(status)));
    packed_.remove_prefix(from.pos);
    zstd_has_more_ = into.pos == into.size;
    unpacked_.resize(into.pos);
    if ((unpacked_total_ += into.pos - kept) > limit::kExpansionFreeBytes + input_.offset() * limit::kZstdExpansion) {
      input_.fail(fmt::format("the data expands past the limit of {} times its size", limit::kZstdExpansion));
    }
  }
}

std::optional<Record> File::next() {
  for (;;) {
    if (const auto record = next_unpacked()) return record;
    if (data_end_ ? input_.offset() >= *data_end_ : input_.at_end()) return std::nullopt;
    const auto header = input_.take<perf_event_header>("a record");
    if (header.size < sizeof header) throw Fields::Overrun{};
    const Record record{header, input_.take(header.size - sizeof header, "a record")};
    if (!handle_own_record(record)) return record;
  }
}

}  // namespace whyslow::formats::perf
