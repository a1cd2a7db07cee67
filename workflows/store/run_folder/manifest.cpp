#include "workflows/store/run_folder/manifest.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#define XXH_STATIC_LINKING_ONLY  // For its state on the stack.
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>

#include "support/descriptor.h"
#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/text.h"

namespace whyslow {
namespace {

constexpr std::string_view kListHeader = "# The files that whyslow wrote here. It replaces or removes no others.";
constexpr std::string_view kFillingMark = "filling";
constexpr std::string_view kFilledMark = "filled";

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

std::string mark_of_hash(XXH64_hash_t hash) { return fmt::format("xxh3:{:016x}", hash); }

// Of a regular file; empty for anything else, a link included.
std::string mark_of_file(const fs::path& path) {
  if (type_of(path) != fs::file_type::regular) return {};
  std::ifstream file(path, std::ios::binary);
  XXH3_state_t hash{};
  XXH3_64bits_reset(&hash);
  char block[65536];
  while (file.read(block, sizeof block).gcount() > 0) XXH3_64bits_update(&hash, block, file.gcount());
  return file.eof() ? mark_of_hash(XXH3_64bits_digest(&hash)) : "";
}

// The newline comes first, so that a line which a full disk cut short does not spoil the next.
std::string list_line(std::string_view mark, const fs::path& path) {
  return fmt::format("\n{} {}", mark, path.string());
}

}  // namespace

bool stays_inside(const fs::path& path) {
  return !path.empty() && path.is_relative() && std::find(path.begin(), path.end(), "..") == path.end();
}

Manifest::Manifest(fs::path folder) : folder_(std::move(folder)) {
  const fs::path list = folder_ / kListName;
  if (type_of(list) == fs::file_type::not_found) return;
  const std::string text = type_of(list) == fs::file_type::regular ? read_file(list) : "not a file";
  if (!text.empty() && !text.starts_with(kListHeader)) {
    throw Failure(
        fmt::format("{} is damaged. Remove it and the old results, or choose another folder with -o.", list.string()));
  }
  const std::vector<std::string_view> lines = split(text, "\r\n");
  std::map<fs::path, std::set<std::string_view>> marks;
  for (const std::string_view line : lines) {
    const std::string_view mark = line.substr(0, line.find(' '));
    std::set<std::string_view>& of_path = marks[trim(line.substr(mark.size()))];
    if (mark == kFilledMark) of_path.erase(kFillingMark);
    if (!mark.empty()) of_path.insert(mark);
  }
  for (const auto& [path, of_path] : marks) {
    // No link may lead out of the folder.
    if (!stays_inside(path) || obstacle_to(path) != path) continue;
    if (of_path.contains(kFillingMark)) adopt(path);
    // Older releases marked a file by its fingerprint, which is ten times as slow to take.
    if (std::string mark = mark_of_file(folder_ / path);
        !mark.empty() && (of_path.contains(mark) || of_path.contains(file_fingerprint(folder_ / path))))
      fingerprints_[path] = std::move(mark);
  }
  constexpr std::size_t kMostStaleLines = 2000;
  if (lines.size() < fingerprints_.size() + kMostStaleLines) return;
  std::string current(kListHeader);
  for (const auto& [path, mark] : fingerprints_) current += list_line(mark, path);
  write_file(list, current);
}

std::vector<fs::path> Manifest::all() const {
  std::vector<fs::path> paths;
  paths.reserve(fingerprints_.size());
  for (const auto& file : fingerprints_) paths.push_back(file.first);
  return paths;
}

std::vector<fs::path> Manifest::under(const fs::path& subfolder) const {
  std::vector<fs::path> paths = all();
  std::erase_if(paths, [&](const fs::path& path) { return !is_inside(path, subfolder); });
  return paths;
}

fs::path Manifest::obstacle_to(const fs::path& path) const {
  fs::path start;
  for (const fs::path& name : path) {
    start /= name;
    const fs::file_type type = type_of(folder_ / start);
    if (type == fs::file_type::not_found || fingerprints_.contains(start)) break;
    if (start == path || type != fs::file_type::directory) return start;
  }
  return {};
}

void Manifest::begin_filling(const fs::path& subfolder) {
  append(list_line(kFillingMark, subfolder));
  filling_ = subfolder;
}

void Manifest::end_filling() {
  if (filling_.empty()) return;
  const fs::path subfolder = std::exchange(filling_, {});
  adopt(subfolder);
  std::string lines;
  for (const fs::path& path : under(subfolder)) lines += list_line(fingerprints_[path], path);
  append(lines + list_line(kFilledMark, subfolder));
}

void Manifest::write(const fs::path& path, std::string_view content) {
  std::string mark = mark_of_hash(XXH3_64bits(content.data(), content.size()));
  if (fingerprints_.contains(path) && fingerprints_[path] == mark) return;
  append(list_line(mark, path));
  write_file(folder_ / path, content);
  fingerprints_[path] = std::move(mark);
}

void Manifest::remove(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    if (unlink((folder_ / path).c_str()) != 0) throw system_failure("remove " + (folder_ / path).string());
    fingerprints_.erase(path);
    remove_empty_folders(path.parent_path());
  }
  if (fingerprints_.empty() && filling_.empty()) unlink((folder_ / kListName).c_str());
}

void Manifest::move(const Moves& moves) {
  // Listed under both names first, so that a kill midway leaves no file unclaimed.
  std::string new_names;
  for (const auto& [from, to] : moves) new_names += list_line(fingerprints_.at(from), to);
  append(new_names);
  for (const auto& [from, to] : moves) {
    std::error_code ignored;
    fs::create_directories((folder_ / to).parent_path(), ignored);
    if (rename((folder_ / from).c_str(), (folder_ / to).c_str()) != 0) {
      throw system_failure(fmt::format("move {} to {}", (folder_ / from).string(), (folder_ / to).string()));
    }
    fingerprints_[to] = fingerprints_.extract(from).mapped();
    remove_empty_folders(from.parent_path());
  }
}

void Manifest::adopt(const fs::path& subfolder) {
  if (type_of(folder_ / subfolder) != fs::file_type::directory) return;
  const std::vector<fs::path> entries(fs::directory_iterator(folder_ / subfolder), {});
  for (const fs::path& entry : entries) {
    const fs::path path = subfolder / entry.filename();
    adopt(path);
    if (std::string mark = mark_of_file(entry); !mark.empty()) fingerprints_[path] = std::move(mark);
  }
  rmdir((folder_ / subfolder).c_str());  // Only if it is empty.
}

void Manifest::append(const std::string& lines) const {
  const fs::path path = folder_ / kListName;
  const Descriptor list(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!list) throw system_failure("write " + path.string());
  const bool is_new = lseek(list.get(), 0, SEEK_END) == 0;
  write_all(list.get(), fmt::format("{}{}", is_new ? kListHeader : "", lines), path.string());
}

void Manifest::remove_empty_folders(fs::path subfolder) const {
  while (!subfolder.empty() && rmdir((folder_ / subfolder).c_str()) == 0) subfolder = subfolder.parent_path();
}

}  // namespace whyslow
