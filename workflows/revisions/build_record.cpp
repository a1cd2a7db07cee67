#include "workflows/revisions/build_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/revisions/repository.h"

namespace whyslow::revisions {
namespace {

constexpr std::string_view kRecordEnd = "end";

bool has_extension(const fs::path& file, std::string_view list) { return is_one_of(file.extension().native(), list); }

bool is_document(const fs::path& file) { return has_extension(file, " .md .rst .adoc .html .png .svg "); }

bool holds(const Stamps& stamps, const std::string& path, const std::string& stamp) {
  const auto found = stamps.find(path);
  return found != stamps.end() && found->second == stamp;
}

}  // namespace

bool is_c_family(const fs::path& file) {
  return has_extension(file, " .c .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .s .S ");
}

// Each record is "KIND\tVALUE\tPATH\0".
void write_record(const fs::path& file, const BuildRecord& record) {
  std::string text;
  const auto add = [&](char kind, std::string_view value, std::string_view path) {
    text += fmt::format("{}\t{}\t{}{}", kind, value, path, '\0');
  };
  add('c', record.commit, record.compiler);
  for (const auto& [path, stamp] : record.files) add('f', stamp, path);
  for (const auto& [path, stamp] : record.outside) add('o', stamp, path);
  for (const auto& [path, jobs] : record.readers) {
    std::string list;
    for (const std::string& job : jobs) list += job + ' ';
    add('r', list, path);
  }
  write_file(file, text.append(kRecordEnd));
}

BuildRecord read_record(const fs::path& file) {
  BuildRecord record;
  const std::vector<std::string> lines = records(try_read_file(file).value_or(""));
  if (lines.empty() || lines.back() != kRecordEnd) return record;
  for (const std::string& line : lines) {
    const size_t tab = line.find('\t', 2);
    if (tab == std::string::npos) continue;
    const std::string value = line.substr(2, tab - 2);
    const std::string path = line.substr(tab + 1);
    if (line[0] == 'c') std::tie(record.commit, record.compiler) = std::tie(value, path);
    if (line[0] == 'f') record.files[path] = value;
    if (line[0] == 'o') record.outside[path] = value;
    if (line[0] == 'r') {
      for (const std::string_view job : split(value)) record.readers[path].emplace(job);
    }
  }
  return record;
}

bool restore(const fs::path& root, const BuildRecord& record) {
  if (record.files.empty()) return false;
  const Stamps present = stamps_below(root);
  for (const auto& [path, stamp] : present) {
    if (!record.files.contains(path)) remove_tree(root / path);
  }
  return std::ranges::includes(present, record.files);
}

std::optional<std::string> changed_outside_input(const BuildRecord& record) {
  for (const auto& [path, stamp] : record.outside) {
    if (stamp_of(path) != stamp) return path;
  }
  return std::nullopt;
}

bool may_build_on(const BuildRecord& earlier, const Stamps& files) {
  for (const auto& [path, stamp] : files) {
    if (!earlier.files.contains(path) && stamp != kFolderStamp && !is_document(path)) return false;
  }
  return std::ranges::all_of(earlier.files, [&](const auto& file) {
    const std::string& path = file.first;
    if (holds(files, path, file.second)) return true;
    const bool was_read = earlier.readers.contains(path);
    return files.contains(path) ? is_c_family(path) || !was_read : is_document(path) && !was_read;
  });
}

bool is_complete_update(const BuildRecord& earlier, const BuildRecord& update) {
  std::set<std::string> repeated;
  for (const auto& [path, jobs] : update.readers) repeated.insert(jobs.begin(), jobs.end());
  return std::ranges::all_of(earlier.readers, [&](const auto& read) {
    const auto before = earlier.files.find(read.first);
    if (before != earlier.files.end() && holds(update.files, read.first, before->second)) return true;
    // A script may start again, find its output there and leave its source unread.
    if (!is_c_family(read.first)) return std::ranges::includes(repeated, read.second);
    return update.readers.contains(read.first) && std::ranges::includes(update.readers.at(read.first), read.second);
  });
}

BuildRecord merge_records(BuildRecord earlier, BuildRecord update) {
  // A build with little to do starts only some of its compilers.
  if (!earlier.compiler.empty()) update.compiler = earlier.compiler;
  if (update.commit.empty()) update.commit = earlier.commit;
  update.outside.merge(earlier.outside);
  for (auto& [path, jobs] : earlier.readers) {
    if (update.files.contains(path)) update.readers[path].merge(jobs);
  }
  return update;
}

}  // namespace whyslow::revisions
