#include "workflows/revisions/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "support/failure.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/revisions/build_output.h"

namespace whyslow::revisions {
namespace {

struct Entry {
  std::string mode;
  std::string object;

  bool is_submodule() const { return mode == "160000"; }
};
using Entries = std::map<std::string, Entry>;

// ls-tree gives "MODE TYPE OBJECT\tPATH", and ls-files "MODE OBJECT STAGE\tPATH".
Entries parse_entries(const std::string& listing, size_t object_field) {
  Entries entries;
  for (const std::string& record : records(listing)) {
    const size_t tab = record.find('\t');
    const auto fields = split(std::string_view(record).substr(0, tab));
    entries[record.substr(tab + 1)] = {std::string(fields.at(0)), std::string(fields.at(object_field))};
  }
  return entries;
}

Entries entries_of(const Repository& repository, const std::string& tree) {
  return parse_entries(repository.git({"ls-tree", "-r", "-z", tree}), 2);
}

// A configured CMake folder would build the tree that it came from, so it is left out even where it is committed.
void drop_cmake_folders(Entries& entries) {
  std::vector<std::string> dropped;
  for (const auto& [path, entry] : entries) {
    if (!path.ends_with("CMakeCache.txt")) continue;
    const fs::path folder = fs::path(path).parent_path();
    dropped.push_back(folder.empty() || entries.contains(folder / "CMakeLists.txt") ? path : folder.string());
  }
  std::erase_if(entries, [&](const auto& entry) { return lies_in(entry.first, dropped); });
}

std::string write_tree(const Repository& repository, Entries entries) {
  drop_cmake_folders(entries);
  const TemporaryFolder folder;
  std::string listing;
  for (const auto& [path, entry] : entries) listing += fmt::format("{} {}\t{}{}", entry.mode, entry.object, path, '\0');
  repository.run({.arguments = {"update-index", "-z", "--index-info"}, .input = listing, .index = folder / "index"});
  return repository.run({.arguments = {"write-tree", "--missing-ok"}, .index = folder / "index"});
}

bool is_checked_out(const Repository& repository, const fs::path& submodule) {
  const fs::path git_folder = repository.root() / submodule / ".git";
  if (fs::is_directory(git_folder)) repository.also_read(git_folder);
  return fs::exists(git_folder);
}

void add_pinned(const Repository& repository, const fs::path& path, const Entry& entry, Entries& all) {
  if (!entry.is_submodule()) return void(all[path] = entry);
  const bool wanted = is_checked_out(repository, path);
  if (repository.attempt({.arguments = {"cat-file", "-e", entry.object}}).outcome.ok()) {
    for (const auto& [inner, file] : entries_of(repository, entry.object))
      add_pinned(repository, path / inner, file, all);
    return;
  }
  if (wanted) {
    throw Failure(fmt::format("the submodule {} lacks its commit {}. Run: {}", path.string(), entry.object.substr(0, 7),
                              shell_line({{"git", "-C", repository.root() / path, "fetch", "origin", entry.object}})));
  }
  all[path] = entry;
}

std::string flat_tree(const Repository& repository, const std::string& commit) {
  Entries all;
  for (const auto& [path, entry] : entries_of(repository, commit)) add_pinned(repository, path, entry, all);
  return write_tree(repository, std::move(all));
}

// The checkout of the repository or of one submodule, seen through a copy of its index.
class Checkout {
 public:
  Checkout(const Repository& repository, fs::path submodule)
      : repository_(repository), submodule_(std::move(submodule)), root_(repository.root() / submodule_) {
    const fs::path original = fs::path(git({"rev-parse", "--absolute-git-dir"})) / "index";
    if (!fs::exists(original)) return;
    // Git distrusts entries that are as new as the index, so its time must not advance.
    const auto written = fs::last_write_time(original);
    fs::copy_file(original, folder_ / "index");
    fs::last_write_time(folder_ / "index", written);
  }

  void add_to(Entries& all, std::vector<std::string>& new_files) const {
    stage_tracked_files();
    std::string listing;
    for (const std::string& path : records(git({"ls-files", "-z", "--others", "--exclude-standard"}))) {
      const bool is_other_repository = path.ends_with('/');
      if (is_other_repository || is_build_output(root_, path)) continue;
      listing += path + '\0';
      new_files.push_back(submodule_ / path);
    }
    if (!listing.empty()) git({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, listing);
    for (const auto& [path, entry] : parse_entries(git({"ls-files", "-z", "--stage"}), 1)) {
      if (entry.is_submodule() && is_checked_out(repository_, submodule_ / path)) {
        Checkout(repository_, submodule_ / path).add_to(all, new_files);
      } else {
        add_pinned(repository_, submodule_ / path, entry, all);
      }
    }
  }

 private:
  std::string git(std::vector<std::string> arguments, const std::string& input = {}) const {
    return repository_.run({std::move(arguments), input, folder_ / "index", {}, submodule_});
  }

  void stage_tracked_files() const {
    std::string hidden;  // Files whose edits git was told to overlook.
    for (const std::string& record : records(git({"ls-files", "-z", "-v"}))) {
      const bool overlooked = record[0] == 'S' || std::islower(record[0]) != 0;
      if (overlooked && fs::exists(root_ / record.substr(2))) hidden += record.substr(2) + '\0';
    }
    for (const char* flag : {"--no-assume-unchanged", "--no-skip-worktree"}) {
      if (!hidden.empty()) git({"update-index", flag, "-z", "--stdin"}, hidden);
    }
    git({"add", "--update"});
  }

  const Repository& repository_;
  fs::path submodule_;
  fs::path root_;
  TemporaryFolder folder_;
};

}  // namespace

bool lies_in(std::string_view path, const std::vector<std::string>& places) {
  return std::ranges::any_of(places, [&](const std::string& place) {
    return path.starts_with(place) && (path.size() == place.size() || path[place.size()] == '/');
  });
}

std::vector<std::string> files_of(const Repository& repository, const std::string& tree) {
  return records(repository.git({"ls-tree", "-r", "-z", "--name-only", tree}));
}

std::vector<std::string> empty_submodules(const Repository& repository, const std::string& tree) {
  std::vector<std::string> paths;
  for (const auto& [path, entry] : entries_of(repository, tree)) {
    if (entry.is_submodule()) paths.push_back(path);
  }
  return paths;
}

Source source_of(const Repository& repository, const Commit& commit, const std::string& revision) {
  return {.revision = revision, .commit = commit, .tree = flat_tree(repository, commit.hash)};
}

Source working_tree(const Repository& repository) {
  Source source{.revision = "working tree", .commit = repository.resolve("HEAD")};
  Entries all;
  Checkout(repository, {}).add_to(all, source.new_files);
  source.tree = write_tree(repository, std::move(all));
  source.uncommitted = source.tree != flat_tree(repository, source.commit.hash);
  return source;
}

Source without_commit(const Repository& repository, Source source, const Commit& unwanted) {
  if (!repository.is_ancestor(unwanted.hash, source.commit.hash)) {
    throw Failure(
        fmt::format("cannot revert {}: it is not in the history of {}.", unwanted.abbreviated(), source.revision));
  }
  const std::string parent = repository.resolve(unwanted.hash + "^").hash;
  const std::string patch = repository.git({"diff-tree", "-p", "--binary", "--full-index",
                                            flat_tree(repository, unwanted.hash), flat_tree(repository, parent)});
  const TemporaryFolder folder;
  const fs::path index = folder / "index";
  repository.run({.arguments = {"read-tree", source.tree}, .index = index});
  const GitCall apply{{"apply", "--cached", "--3way", "--whitespace=nowarn"}, patch + '\n', index};
  if (const auto applied = repository.attempt(apply); !patch.empty() && !applied.outcome.ok()) {
    write_file(folder / "errors", applied.errors);
    throw Failure(
        fmt::format("cannot revert {0}: later edits conflict with it.{1}\nCompare it with its parent instead: "
                    "--base {0}^ --head {0}",
                    unwanted.abbreviated(), last_lines(folder / "errors", 6)));
  }
  source.tree = repository.run({.arguments = {"write-tree"}, .index = index});
  source.revision += " without " + unwanted.abbreviated();
  source.uncommitted = true;
  return source;
}

std::string graft(const Repository& repository, const std::string& tree, const std::string& donor,
                  const std::vector<std::string>& paths) {
  if (paths.empty()) return tree;
  Entries entries = entries_of(repository, tree);
  std::erase_if(entries, [&](const auto& entry) { return lies_in(entry.first, paths); });
  for (const auto& [path, entry] : entries_of(repository, donor)) {
    if (lies_in(path, paths)) entries[path] = entry;
  }
  return write_tree(repository, std::move(entries));
}

}  // namespace whyslow::revisions
