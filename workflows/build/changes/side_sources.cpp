#include "workflows/build/changes/side_sources.h"

#include <algorithm>
#include <unordered_set>

#include "support/text.h"
#include "workflows/build/source_diff.h"

namespace whyslow::changes {
namespace {

constexpr std::uintmax_t kLargestSourceBytes = 16 << 20;
// These bound the work on files that no profile names.
constexpr std::size_t kMostChangedBytes = 16 << 20;
constexpr std::size_t kMostSearchedBytes = 32 << 20;
constexpr std::size_t kMostMentioningBytes = 2 << 20;

std::vector<ChangedRun> runs_between(const fs::path& base, const fs::path& head) {
  const auto diff = launch::capture({.words = {"git", "diff", "--no-index", "--no-ext-diff", "--no-textconv",
                                               "--no-color", "-U0", "--inter-hunk-context=0", "--", base, head},
                                     .folder = "/",
                                     .unset = revisions::repository_variables()});
  auto patches = parse_patch(diff.output);
  return patches.empty() ? std::vector<ChangedRun>() : std::move(patches[0].runs);
}

bool mentions_any(std::string_view text, const std::unordered_set<std::string_view>& words) {
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_word_byte)) != text.end();) {
    const auto start = std::exchange(at, std::find_if_not(at, text.end(), is_word_byte));
    if (words.contains({start, at})) return true;
  }
  return false;
}

// A source that was saved after the program was linked may differ from what was compiled.
bool predates(const fs::path& source, const fs::path& binary) {
  std::error_code source_error;
  std::error_code binary_error;
  const bool is_older = fs::last_write_time(source, source_error) <= fs::last_write_time(binary, binary_error);
  return is_older && !source_error && !binary_error;
}

// For each file of the base, the head's file that has most functions of the same names.
std::map<std::string, std::string> counterparts(const BothSides<ProfiledCode>& profiled) {
  std::multimap<std::string_view, std::string_view> head_files;
  for (const ProfiledFunction& function : profiled[kHead].functions) head_files.emplace(function.name, function.file);
  std::map<std::pair<std::string_view, std::string_view>, int> votes;
  for (const ProfiledFunction& function : profiled[kBase].functions) {
    for (auto [same, end] = head_files.equal_range(function.name); same != end; ++same) {
      if (!function.file.empty() && !same->second.empty()) ++votes[{function.file, same->second}];
    }
  }
  std::map<std::string, std::string> best;
  std::map<std::string_view, int> most_votes;
  for (const auto& [files, count] : votes) {
    const int weight = count + (fs::path(files.first).filename() == fs::path(files.second).filename() ? 1000 : 0);
    if (weight <= most_votes[files.first]) continue;
    most_votes[files.first] = weight;
    best[std::string(files.first)] = files.second;
  }
  return best;
}

}  // namespace

Sources::Sources(const revisions::BuiltSide& base, const revisions::BuiltSide& head,
                 const BothSides<ProfiledCode>& profiled)
    : roots_{base.root, head.root} {
  if (base.repository && head.repository) {
    read_revisions(base, head, profiled);
  } else {
    read_prebuilt(profiled);
  }
}

void Sources::read_revisions(const revisions::BuiltSide& base, const revisions::BuiltSide& head,
                             const BothSides<ProfiledCode>& profiled) {
  BothSides<std::set<std::string>> wanted;
  for (const Side side : kSides) {
    for (const ProfiledFunction& function : profiled[side].functions) wanted[side].insert(function.file);
    wanted[side].erase("");
  }
  tracked_sources_ = revisions::files_of(*head.repository, head.tree);
  std::erase_if(tracked_sources_, [](const std::string& path) { return language_of(path) == Language::other; });
  std::size_t bytes = 0;
  for (FilePatch& patch : parse_patch(revisions::source_diff(base, head, 0))) {
    const bool is_profiled = wanted[kBase].contains(patch.base_file) || wanted[kHead].contains(patch.head_file);
    if (!is_profiled && bytes > kMostChangedBytes) {
      ++skipped_files_;
      continue;
    }
    const FilePair pair{add(kBase, patch.base_file, text_of(kBase, patch.base_file)),
                        add(kHead, patch.head_file, text_of(kHead, patch.head_file))};
    for (const SourceFile* file : {pair.base, pair.head}) bytes += file == nullptr ? 0 : file->text().size();
    if (pair.base != nullptr || pair.head != nullptr) changed_.push_back({pair, std::move(patch.runs), is_profiled});
  }
  for (const Side side : kSides) {
    for (const std::string& path : wanted[side]) {
      if (file(side, path) == nullptr) read_pair(path, path);
    }
  }
  is_complete_ = true;
}

void Sources::read_prebuilt(const BothSides<ProfiledCode>& profiled) {
  BothSides<std::map<std::string, bool>> is_current;
  for (const Side side : kSides) {
    for (const ProfiledFunction& function : profiled[side].functions) {
      if (function.file.empty() || is_current[side].contains(function.file)) continue;
      is_current[side][function.file] = predates(function.file, function.module);
    }
  }
  for (const auto& [base_path, head_path] : counterparts(profiled)) {
    if (is_current[kBase][base_path] && is_current[kHead][head_path] && file(kHead, head_path) == nullptr) {
      read_pair(base_path, head_path);
    }
  }
  is_complete_ = !files_[kHead].empty();
  for (const Side side : kSides) {
    for (const auto& [path, current] : is_current[side]) {
      if (file(side, path) != nullptr) continue;
      is_complete_ &= current;
      if (current) uncompared_.insert(add(side, path, text_of(side, path)));
    }
  }
  if (!is_complete_ && !profiled[kHead].binaries.empty()) {
    remarks_.emplace_back(
        "some sources are missing or newer than these programs, so only their machine code was compared");
  }
}

// Files that git does not report, such as generated ones, may differ all the same.
void Sources::read_pair(const std::string& base_path, const std::string& head_path) {
  auto base_text = text_of(kBase, base_path);
  auto head_text = text_of(kHead, head_path);
  const bool is_equal =
      base_text && head_text &&
      (roots_[kBase].empty() ? *base_text : replace_all(*base_text, roots_[kBase].native(), roots_[kHead].native())) ==
          *head_text;
  if (is_equal && base_path == head_path) {
    files_[kBase][base_path] = add(kHead, head_path, std::move(head_text));
    return;
  }
  ChangedFile pair{{add(kBase, base_path, std::move(base_text)), add(kHead, head_path, std::move(head_text))}};
  if (pair.files.base != nullptr && pair.files.head != nullptr && !is_equal) {
    pair.runs = runs_between(roots_[kBase] / base_path, roots_[kHead] / head_path);
  }
  if (pair.files.base != nullptr || pair.files.head != nullptr) changed_.push_back(std::move(pair));
}

void Sources::read_files_mentioning(const std::set<std::string>& words) {
  const std::unordered_set<std::string_view> wanted(words.begin(), words.end());
  std::size_t searched = 0;
  std::size_t kept = 0;
  for (const std::string& path : tracked_sources_) {
    if (wanted.empty() || searched > kMostSearchedBytes || kept > kMostMentioningBytes) break;
    if (file(kHead, path) != nullptr) continue;
    auto text = text_of(kHead, path);
    searched += text ? text->size() : 0;
    if (!text || !mentions_any(*text, wanted) || text != text_of(kBase, path)) continue;
    kept += text->size();
    files_[kBase][path] = add(kHead, path, std::move(text));
  }
}

std::optional<std::string> Sources::text_of(Side side, const std::string& path) const {
  const fs::path full = roots_[side] / path;
  std::error_code error;
  // A link in a repository may lead to any of the user's files, which must not get into a report.
  const bool is_link = !roots_[side].empty() && fs::is_symlink(full, error) &&
                       !is_inside(fs::canonical(full, error).native(), roots_[side].native());
  if (path.empty() || is_link || fs::file_size(full, error) > kLargestSourceBytes) return std::nullopt;
  return try_read_file(full);
}

const SourceFile* Sources::add(Side side, const std::string& path, std::optional<std::string> text) {
  if (!text) return nullptr;
  return files_[side][path] = &storage_.emplace_back(path, std::move(*text));
}

const SourceFile* Sources::file(Side side, const std::string& path) const {
  const auto found = files_[side].find(path);
  return found == files_[side].end() ? nullptr : found->second;
}

}  // namespace whyslow::changes
