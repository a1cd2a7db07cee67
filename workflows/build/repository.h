#pragma once

#include <ctime>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "profilers/launch/process.h"
#include "support/temporary_folder.h"

namespace whyslow::revisions {

struct Commit {
  std::string hash;
  std::string subject;
  std::time_t time = 0;
  std::string tree;

  std::string abbreviated() const { return hash.substr(0, 7); }
};

struct GitCall {
  std::vector<std::string> arguments;
  std::string input;
  fs::path index;      // Empty: an index that does not exist.
  fs::path work_tree;  // Empty: the user's, which is only read.
  fs::path submodule;  // Runs in this checked-out submodule, given relative to the root.
};

// The user's repository, seen through the git program. Whatever git writes goes to a private index and object store.
// Several threads may use it, but only one may call tags().
class Repository {
 public:
  // The repository that holds `folder`. Throws Failure when there is none.
  explicit Repository(const fs::path& folder = ".");

  const fs::path& root() const { return root_; }
  const fs::path& git_folder() const { return git_folder_; }
  // The folder that holds the objects and is shared by linked worktrees.
  const fs::path& common_folder() const { return common_folder_; }
  // The git folders of this repository and its submodules, and the private one.
  const std::vector<fs::path>& stores() const { return stores_; }
  // Adds the objects of a submodule that keeps its git folder inside itself.
  void also_read(const fs::path& git_folder) const;
  const fs::path& scratch() const { return scratch_.path(); }
  bool is_shallow() const { return fs::exists(common_folder_ / "shallow"); }

  // Git's output, less its last newline. Throws Failure when git fails.
  std::string git(std::vector<std::string> arguments) const { return run({.arguments = std::move(arguments)}); }
  std::string run(const GitCall& call) const;
  launch::Captured attempt(const GitCall& call) const;

  std::optional<Commit> find(const std::string& revision) const;
  // Also takes "A...B", their merge base, where an empty B is `head`. A Failure says what to fetch, if anything.
  Commit resolve(const std::string& revision, const std::string& head = "HEAD") const;
  // Lines of "OBJECT REF COMMIT", as they were at the first call. Only an annotated tag has the last field.
  const std::string& tags() const;
  bool has_object(const std::string& hash) const;
  bool is_ancestor(const std::string& older, const std::string& newer) const;

 private:
  std::string advice_for_unknown(const std::string& revision) const;

  TemporaryFolder scratch_;
  fs::path root_;
  fs::path git_folder_;
  fs::path common_folder_;
  std::vector<fs::path> stores_;
  mutable std::optional<std::string> tags_;
  mutable std::mutex mutex_;  // For files in the scratch folder.
};

// Variables by which a calling git hook would point git, or a build, at the user's repository, or by which all
// sides would share one folder of output.
std::vector<std::string> repository_variables();

inline constexpr std::string_view kRecordEnd("\0", 1);
// The records of git's -z output.
std::vector<std::string> records(std::string_view output);

}  // namespace whyslow::revisions
