#include "profilers/jvm/source_finder.h"

#include <algorithm>

#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::size_t kMostFolderEntries = 500'000;  // `profile` may run in any folder.
constexpr std::size_t kMostFilesOpened = 2000;       // For one class that is not named like its file.

bool is_source_file(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".java" || extension == ".kt" || extension == ".scala" || extension == ".groovy";
}

}  // namespace

SourceFinder::SourceFinder(const launch::Command& command) {
  const fs::path root = fs::weakly_canonical(command.folder.empty() ? fs::current_path() : command.folder);
  for (const std::string& word : command.words) {
    for (const std::string_view part : split(word, ": ")) command_paths_.push_back((root / part).lexically_normal());
  }
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error);
  for (std::size_t seen = 0; !error && entry != fs::end(entry) && seen < kMostFolderEntries; entry.increment(error)) {
    ++seen;
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    if (name.starts_with('.') || name == "node_modules") {
      entry.disable_recursion_pending();
    } else if (is_source_file(path)) {
      by_stem_.emplace(path.stem(), path);
      by_folder_name_.emplace(path.parent_path().filename(), path);
    }
  }
}

const std::string& SourceFinder::file_of(std::string_view method) {
  const std::string_view owner = method.substr(0, method.rfind('.'));
  if (const auto known = file_of_class_.find(owner); known != file_of_class_.end()) return known->second;
  const std::size_t name_start = owner.rfind('.') + 1;
  const std::string_view simple_name = owner.substr(name_start, owner.find('$', name_start + 1) - name_start);
  const std::string_view package = owner.substr(0, name_start == 0 ? 0 : name_start - 1);
  return file_of_class_.emplace(owner, search(package, simple_name)).first->second;
}

std::string SourceFinder::search(std::string_view package, std::string_view simple_name) {
  const fs::path* best = nullptr;
  const auto choose_among = [&](auto range, bool must_declare) {
    std::size_t opened = 0;
    for (auto entry = range.first; entry != range.second && opened++ < kMostFilesOpened; ++entry) {
      const Outline& outline = outline_of(entry->second);
      if (outline.package != package || (must_declare && std::ranges::count(outline.types, simple_name) == 0)) continue;
      if (best == nullptr ||
          std::pair(nearness_to_command(entry->second), *best) > std::pair(nearness_to_command(*best), entry->second)) {
        best = &entry->second;
      }
    }
    return best != nullptr;
  };
  // Kotlin puts the functions of Parser.kt into a class ParserKt.
  const std::string_view stem = simple_name.substr(0, simple_name.size() - (simple_name.ends_with("Kt") ? 2 : 0));
  const bool found = choose_among(by_stem_.equal_range(simple_name), false) ||
                     choose_among(by_stem_.equal_range(stem), false) ||
                     choose_among(package.empty() ? std::pair(by_stem_.begin(), by_stem_.end())
                                                  : by_folder_name_.equal_range(package.substr(package.rfind('.') + 1)),
                                  true);
  return found ? best->string() : std::string();
}

const SourceFinder::Outline& SourceFinder::outline_of(const fs::path& file) {
  const auto [entry, is_new] = outlines_.try_emplace(file);
  Outline& outline = entry->second;
  if (!is_new) return outline;
  const std::string text = try_read_file(file).value_or("");
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> words = split(trim(line, "\xef\xbb\xbf"), " \t;{(<:");
    if (words.empty() || words[0].starts_with('*') || words[0].starts_with("/")) continue;
    if (words[0] == "package" && words.size() > 1 && outline.package.empty()) outline.package = words[1];
    for (std::size_t at = 1; at < words.size(); ++at) {
      for (const std::string_view keyword : {"class", "interface", "enum", "record", "object", "trait"}) {
        if (words[at - 1] == keyword) outline.types.emplace_back(words[at]);
      }
    }
  }
  return outline;
}

// Where two copies of a class lie below the folder, the one that runs is likely beside the class path.
std::size_t SourceFinder::nearness_to_command(const fs::path& file) const {
  std::size_t nearest = 0;
  for (const fs::path& path : command_paths_) {
    const auto parting = std::mismatch(file.begin(), file.end(), path.begin(), path.end()).first;
    nearest = std::max<std::size_t>(nearest, std::distance(file.begin(), parting));
  }
  return nearest;
}

}  // namespace whyslow::jvm
