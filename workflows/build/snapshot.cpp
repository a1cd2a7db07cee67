#include "workflows/build/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>

#include "support/failure.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/build/build_output.h"
#include "workflows/build/large_files.h"

namespace whyslow::revisions {
namespace {

struct Entry {
  std::string mode;
  std::string object;

  bool is_submodule() const { return mode == "160000"; }
};
using Entries = std::map<std::string, Entry>;

std::string listing_of(const Repository& repository, const std::string& tree) {
  return repository.git({"ls-tree", "-r", "-z", tree});
}

// Each record is "MODE TYPE OBJECT\tPATH".
Entries parse_entries(const std::string& listing) {
  Entries entries;
  for (const std::string& record : records(listing)) {
    const size_t tab = record.find('\t');
    const auto fields = split(std::string_view(record).substr(0, tab));
    entries[record.substr(tab + 1)] = {std::string(fields.at(0)), std::string(fields.at(2))};
  }
  return entries;
}

// For `update-index --index-info`, where a mode of zeros removes the path.
std::string index_record(std::string_view mode, std::string_view object, std::string_view path) {
  return fmt::format("{} {}\t{}{}", mode, object, path, '\0');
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

// `tree`, or nothing, with these index records applied.
std::string write_tree(const Repository& repository, const std::string& changes, const std::string& tree = {}) {
  const TemporaryFolder folder;
  if (!tree.empty()) repository.run({.arguments = {"read-tree", tree}, .index = folder / "index"});
  repository.run({.arguments = {"update-index", "-z", "--index-info"}, .input = changes, .index = folder / "index"});
  return repository.run({.arguments = {"write-tree", "--missing-ok"}, .index = folder / "index"});
}

bool is_checked_out(const Repository& repository, const fs::path& submodule) {
  const fs::path git_folder = repository.root() / submodule / ".git";
  if (fs::is_directory(git_folder)) repository.also_read(git_folder);
  return fs::exists(git_folder);
}

// The tree of the submodule at a path, which is pinned at a commit. Empty: it stays an empty folder.
using SubmoduleTree = std::function<std::string(const fs::path&, const std::string&)>;

// Whether a listing of git's, with modes and paths, may hold something that flatten() changes.
bool may_need_flattening(std::string_view listing) {
  return contains(listing, "160000 ") || contains(listing, "CMakeCache.txt");
}

// With submodules as plain folders, and without configured CMake folders. `tree` lies at `place` in the repository.
std::string flatten(const Repository& repository, const std::string& tree, const fs::path& place,
                    const SubmoduleTree& tree_of) {
  const std::string listing = listing_of(repository, tree);
  if (!may_need_flattening(listing)) return tree;
  Entries all;
  for (const auto& [path, entry] : parse_entries(listing)) {
    const std::string inner = entry.is_submodule() ? tree_of(place / path, entry.object) : "";
    if (inner.empty()) {
      all[path] = entry;
      continue;
    }
    for (const auto& [name, file] : parse_entries(listing_of(repository, inner))) all[fs::path(path) / name] = file;
  }
  drop_cmake_folders(all);
  std::string changes;
  for (const auto& [path, entry] : all) changes += index_record(entry.mode, entry.object, path);
  return write_tree(repository, changes);
}

std::string pinned_tree(const Repository& repository, const fs::path& submodule, const std::string& commit);

std::string flat_tree(const Repository& repository, const std::string& tree, const fs::path& place = {}) {
  return flatten(repository, tree, place, std::bind_front(pinned_tree, std::cref(repository)));
}

std::string pinned_tree(const Repository& repository, const fs::path& submodule, const std::string& commit) {
  const bool wanted = is_checked_out(repository, submodule);
  if (repository.has_object(commit)) return flat_tree(repository, commit, submodule);
  if (!wanted) return {};
  throw Failure(fmt::format("the submodule {} lacks its commit {}. Run: {}", submodule.string(), commit.substr(0, 7),
                            shell_line({{"git", "-C", repository.root() / submodule, "fetch", "origin", commit}})));
}

// The checkout of the repository or of one submodule, seen through a copy of its index.
class Checkout {
 public:
  Checkout(const Repository& repository, fs::path submodule)
      : repository_(repository), submodule_(std::move(submodule)), root_(repository.root() / submodule_) {
    const fs::path original =
        (submodule_.empty() ? repository.git_folder() : fs::path(git({"rev-parse", "--absolute-git-dir"}))) / "index";
    if (!fs::exists(original)) return;
    // Git distrusts entries that are as new as the index, so its time must not advance.
    const auto written = fs::last_write_time(original);
    fs::copy_file(original, folder_ / "index");
    fs::last_write_time(folder_ / "index", written);
  }

  struct Tree {
    std::string hash;
    bool is_flattened = false;
  };

  Tree tree(std::vector<std::string>& new_files) const {
    std::string listing = list_files();
    reveal_overlooked_files(listing);
    std::string removals;
    std::vector<std::string> edited;
    // Each change is ":MODE MODE OBJECT OBJECT STATUS", then its path.
    const std::string differences = git({"diff-files", "-z", "--ignore-submodules=dirty"});
    const auto listed = records(differences);
    for (size_t index = 0; index + 1 < listed.size(); index += 2) {
      if (listed[index].ends_with('D')) {
        removals += index_record("0", split(listed[index]).at(3), listed[index + 1]);
      } else {
        edited.push_back(listed[index + 1]);
      }
    }
    if (!removals.empty()) {
      git({"update-index", "-z", "--index-info"}, removals);
      listing = list_files();  // A folder of new files may have taken a removed file's place.
    }
    for (const std::string_view record : split(listing, kRecordEnd)) {
      if (record[0] != '?') continue;
      const std::string path(record.substr(2));
      const bool is_other_repository = path.ends_with('/');
      if (is_other_repository || is_build_output(root_, path)) continue;
      edited.push_back(path);
      new_files.push_back(submodule_ / path);
    }
    stage(edited);
    const std::string written = git({"write-tree", "--missing-ok"});
    if (!may_need_flattening(listing) && !may_need_flattening(differences)) return {written};
    const auto submodule_tree = [&](const fs::path& inner, const std::string& commit) {
      return is_checked_out(repository_, inner) ? Checkout(repository_, inner).tree(new_files).hash
                                                : pinned_tree(repository_, inner, commit);
    };
    return {flatten(repository_, written, submodule_, submodule_tree), true};
  }

 private:
  std::string git(std::vector<std::string> arguments, const std::string& input = {}) const {
    return repository_.run({std::move(arguments), input, folder_ / "index", {}, submodule_});
  }

  // Records of "FLAG MODE OBJECT STAGE\tPATH", and "? PATH" for a new file.
  std::string list_files() const { return git({"ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"}); }

  void reveal_overlooked_files(std::string_view listing) const {
    std::string hidden;  // Files whose edits git was told to overlook.
    for (const std::string_view record : split(listing, kRecordEnd)) {
      if (record[0] != 'S' && std::islower(record[0]) == 0) continue;
      const std::string_view path = record.substr(record.find('\t') + 1);
      if (fs::exists(root_ / path)) hidden.append(path).append(kRecordEnd);
    }
    for (const char* flag : {"--no-assume-unchanged", "--no-skip-worktree"}) {
      if (!hidden.empty()) git({"update-index", flag, "-z", "--stdin"}, hidden);
    }
  }

  void stage(const std::vector<std::string>& files) const {
    std::string small;
    std::string large;
    for (const std::string& path : files) {
      const fs::file_status status = fs::symlink_status(root_ / path);
      if (fs::is_regular_file(status) && fs::file_size(root_ / path) >= kLargeFileBytes) {
        const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
        large += index_record(runs ? "100755" : "100644", object_for_large_file(repository_, submodule_, path), path);
      } else {
        small += path + '\0';
      }
    }
    if (!small.empty()) git({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, small);
    if (!large.empty()) git({"update-index", "-z", "--index-info"}, large);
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

std::vector<std::string> files_of(const Repository& repository, const std::string& tree,
                                  const std::vector<std::string>& places) {
  std::vector<std::string> arguments{"ls-tree", "-r", "-z", "--name-only", tree, "--"};
  arguments.insert(arguments.end(), places.begin(), places.end());
  return records(repository.git(arguments));
}

std::vector<std::string> empty_submodules(const Repository& repository, const std::string& tree) {
  std::vector<std::string> paths;
  for (const auto& [path, entry] : parse_entries(listing_of(repository, tree))) {
    if (entry.is_submodule()) paths.push_back(path);
  }
  return paths;
}

Source source_of(const Repository& repository, const Commit& commit, const std::string& revision) {
  return {.revision = revision, .commit = commit, .tree = flat_tree(repository, commit.tree)};
}

Source working_tree(const Repository& repository) {
  Source source{.revision = "working tree", .commit = repository.resolve("HEAD")};
  const auto [tree, is_flattened] = Checkout(repository, {}).tree(source.new_files);
  source.tree = tree;
  source.uncommitted =
      tree != source.commit.tree && (!is_flattened || tree != flat_tree(repository, source.commit.tree));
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
  std::vector<std::string> arguments{"diff-tree", "-r", "-z", tree, donor, "--"};
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  const std::vector<std::string> listed = records(repository.git(arguments));
  std::string changes;
  for (size_t index = 0; index + 1 < listed.size(); index += 2) {
    const auto fields = split(listed[index]);
    changes += index_record(fields.at(1), fields.at(3), listed[index + 1]);
  }
  return changes.empty() ? tree : write_tree(repository, changes, tree);
}

}  // namespace whyslow::revisions
