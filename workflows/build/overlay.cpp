#include "workflows/build/overlay.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/failure.h"
#include "support/text.h"
#include "workflows/build/build_output.h"
#include "workflows/build/stamps.h"

namespace whyslow::revisions {
namespace {

fs::path without_last_slash(const fs::path& path) { return path.has_filename() ? path : path.parent_path(); }

// Empty unless the path lies strictly below the root that it is relative to.
std::string below_root(const fs::path& relative) {
  const fs::path path = without_last_slash(relative.lexically_normal());
  const bool is_below = !path.empty() && path.is_relative() && path != "." && !lies_in(path.native(), {"..", ".git"});
  return is_below ? path.string() : "";
}

std::string overlay_path(const Repository& repository, const fs::path& given) {
  const fs::path path = without_last_slash(fs::absolute(given).lexically_normal());
  if (!fs::exists(path))
    throw Failure(fmt::format("cannot overlay {}: there is no such file or folder.", given.string()));
  std::string relative =
      below_root((fs::canonical(path.parent_path()) / path.filename()).lexically_relative(repository.root()));
  if (relative.empty()) {
    throw Failure(
        fmt::format("cannot overlay {}: name a file or folder below {}. The build can use files from "
                    "elsewhere by their absolute paths.",
                    given.string(), repository.root().string()));
  }
  return relative;
}

}  // namespace

Overlay find_overlay(const Repository& repository, const std::vector<fs::path>& paths) {
  Overlay overlay;
  if (paths.empty()) return overlay;
  for (const fs::path& path : paths) overlay.paths.push_back(overlay_path(repository, path));
  overlay.donor = working_tree(repository);
  const std::vector<std::string> files = files_of(repository, overlay.donor.tree, overlay.paths);
  const std::set<std::string> in_tree(files.begin(), files.end());
  for (const std::string& path : overlay.paths) {
    if (!fs::is_directory(fs::symlink_status(repository.root() / path))) {
      if (!in_tree.contains(path)) overlay.loose.push_back(path);
      continue;
    }
    for (const auto& [inner, stamp] : stamps_below(repository.root() / path)) {
      const std::string file = fs::path(path) / inner;
      if (stamp == Stamp::folder || in_tree.contains(file) || is_build_output(repository.root(), file)) continue;
      overlay.loose.push_back(file);
    }
  }
  std::ranges::sort(overlay.loose);
  return overlay;
}

std::vector<std::string> paths_mentioned(std::string_view text) {
  std::vector<std::string> paths;
  const std::string plain = replace_all(replace_all(std::string(text), "‘", " "), "’", " ");
  for (const std::string_view word : split(plain, " \t\r\n'\"`:;,=()<>|&")) {
    if (std::string path = below_root(word); !path.empty()) paths.push_back(std::move(path));
  }
  return paths;
}

std::vector<std::string> ignored_inputs(const Repository& repository,
                                        const std::vector<std::vector<std::string>>& commands) {
  std::set<std::string> named;
  for (const auto& words : commands) {
    for (size_t index = 1; index < words.size(); ++index) {
      named.insert(below_root(words[index]));
      for (std::string& path : paths_mentioned(words[index])) named.insert(std::move(path));
    }
  }
  std::error_code unusable;
  std::erase_if(
      named, [&](const std::string& path) { return path.empty() || !fs::exists(repository.root() / path, unusable); });
  if (named.empty()) return {};
  std::vector<std::string> arguments{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"};
  arguments.insert(arguments.end(), named.begin(), named.end());
  std::vector<std::string> files = records(repository.git(arguments));
  std::erase_if(files, [&](const std::string& file) { return is_build_output(repository.root(), file); });
  return files;
}

}  // namespace whyslow::revisions
