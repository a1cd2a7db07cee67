#include "workflows/build/repository.h"

#include <fmt/core.h>

#include "support/environment.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::revisions {
namespace {

// These keep git from writing beside the user's index or running hooks.
constexpr const char* kGitSettings[] = {
    "core.splitIndex=false",    "core.sparseCheckout=false",  "index.sparse=false",          "core.fsmonitor=false",
    "core.hooksPath=/dev/null", "core.untrackedCache=false",  "submodule.recurse=false",     "core.looseCompression=0",
    "core.quotePath=false",     "core.safecrlf=false",        "log.showSignature=false",     "core.ignoreStat=false",
    "user.name=whyslow",        "user.email=whyslow@invalid", "i18n.logOutputEncoding=UTF-8"};

// These make it stream large files, where it would hold or map them whole.
constexpr const char* kGitMemoryLimits[] = {"core.bigFileThreshold=16m", "core.packedGitWindowSize=16m",
                                            "core.packedGitLimit=64m"};

void find_submodule_stores(const fs::path& folder, std::vector<fs::path>& stores) {
  std::error_code absent;
  for (const fs::path& child : std::vector<fs::path>(fs::directory_iterator(folder, absent), {})) {
    const bool is_store = fs::exists(child / "HEAD", absent) && fs::exists(child / "objects", absent);
    if (is_store) stores.push_back(child);
    find_submodule_stores(is_store ? child / "modules" : child, stores);
  }
}

launch::Captured capture_git(const launch::Command& command) {
  try {
    return launch::capture(command);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("{} Comparing revisions needs git.", failure.what()));
  }
}

}  // namespace

std::vector<std::string> repository_variables() {
  std::vector<std::string> names{"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
                                 "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
  if (environment_value("CARGO_TARGET_DIR").starts_with('/')) names.emplace_back("CARGO_TARGET_DIR");
  return names;
}

std::vector<std::string> records(std::string_view output) {
  const auto parts = split(output, kRecordEnd);
  return {parts.begin(), parts.end()};
}

Repository::Repository(const fs::path& folder) {
  const auto found = capture_git(
      {.words = {"git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"},
       .folder = folder});
  const auto lines = split(found.output, "\n");
  if (!found.outcome.ok() || lines.size() != 3) {
    throw Failure(
        fmt::format("{} is not in a git checkout.\n  | {}\nRun whyslow inside the repository, or compare "
                    "programs that you built with --base-cmd and --head-cmd.",
                    fs::weakly_canonical(fs::absolute(folder)).string(), trim(found.errors)));
  }
  root_ = fs::canonical(lines[0]);
  git_folder_ = lines[1];
  common_folder_ = lines[2];
  stores_ = {common_folder_};
  find_submodule_stores(common_folder_ / "modules", stores_);
  if (git_folder_ != common_folder_) find_submodule_stores(git_folder_ / "modules", stores_);
  for (const fs::path& store : stores_) also_read(store);
  stores_.push_back(scratch());
}

void Repository::also_read(const fs::path& git_folder) const {
  const std::scoped_lock lock(mutex_);
  const fs::path list = scratch() / "objects/info/alternates";
  write_file(list, try_read_file(list).value_or("") + (git_folder / "objects\n").string());
}

launch::Captured Repository::attempt(const GitCall& call) const {
  const fs::path work_tree = call.work_tree.empty() ? root_ / call.submodule : call.work_tree;
  launch::Command command{.words = {"git", "-c", "lfs.storage=" + (scratch() / "lfs").string()},
                          .folder = work_tree,
                          .environment = {{"GIT_DIR", call.submodule.empty() ? git_folder_ : work_tree / ".git"},
                                          {"GIT_WORK_TREE", work_tree},
                                          {"GIT_INDEX_FILE", call.index.empty() ? scratch() / "no-index" : call.index},
                                          {"GIT_OBJECT_DIRECTORY", scratch() / "objects"},
                                          {"GIT_OPTIONAL_LOCKS", "0"},
                                          {"GIT_LITERAL_PATHSPECS", "1"},
                                          {"GIT_LFS_SKIP_SMUDGE", "1"},
                                          // Unlike protocol.allow, this overrides the user's settings.
                                          {"GIT_ALLOW_PROTOCOL", "none"},
                                          {"GIT_NO_LAZY_FETCH", "1"}},
                          .unset = {"GIT_COMMON_DIR", "GIT_DIFF_OPTS"}};
  for (const char* setting : kGitSettings) command.words.insert(command.words.end(), {"-c", setting});
  for (const char* limit : kGitMemoryLimits) command.words.insert(command.words.end(), {"-c", limit});
  command.words.insert(command.words.end(), call.arguments.begin(), call.arguments.end());
  if (!call.input.empty()) write_file(command.input = scratch() / fmt::format("input-{}", gettid()), call.input);
  return capture_git(command);
}

std::string Repository::run(const GitCall& call) const {
  launch::Captured ran = attempt(call);
  if (!ran.outcome.ok()) {
    const std::scoped_lock lock(mutex_);
    write_file(scratch() / "errors", ran.errors);
    throw Failure(fmt::format("'git {}' {}:{}", call.arguments.front(), ran.outcome.describe(),
                              last_lines(scratch() / "errors", 6)));
  }
  if (ran.output.ends_with('\n')) ran.output.pop_back();
  return std::move(ran.output);
}

std::optional<Commit> Repository::find(const std::string& revision) const {
  std::string name = revision;
  // ":/text" takes no suffix, and rev-list would take a range or an exclusion for a commit.
  if (revision.starts_with(':') || revision.starts_with('^') || contains(revision, "..")) {
    const auto named = attempt({.arguments = {"rev-parse", "--verify", "--quiet", "--end-of-options", revision}});
    name = trim(named.output);
    if (!named.outcome.ok() || name.starts_with('^')) return std::nullopt;
  }
  const auto shown =
      attempt({.arguments = {"rev-list", "-1", "--format=%ct%n%T%n%s", "--end-of-options", name + "^{commit}", "--"}});
  const auto lines = split(shown.output, "\n");
  if (!shown.outcome.ok() || lines.size() < 3) return std::nullopt;
  return Commit{std::string(split(lines[0]).back()), lines.size() > 3 ? std::string(lines[3]) : "",
                parse_number<std::time_t>(lines[1]).value_or(0), std::string(lines[2])};
}

const std::string& Repository::tags() const {
  if (!tags_) tags_ = git({"for-each-ref", "--format=%(objectname) %(refname) %(*objectname)", "refs/tags"});
  return *tags_;
}

Commit Repository::resolve(const std::string& revision, const std::string& head) const {
  if (auto commit = find(revision)) return *commit;
  const size_t dots = revision.find("...");
  if (dots == std::string::npos) {
    throw Failure(fmt::format("unknown revision '{}'. {}", revision, advice_for_unknown(revision)));
  }
  const std::string left = dots == 0 ? head : revision.substr(0, dots);
  const std::string right = dots + 3 == revision.size() ? head : revision.substr(dots + 3);
  const auto shared = attempt({.arguments = {"merge-base", resolve(left).hash, resolve(right).hash}});
  if (shared.outcome.ok()) return resolve(std::string(trim(shared.output)));
  throw Failure(fmt::format("'{}' and '{}' have no common ancestor{}", left, right,
                            is_shallow() ? " in this shallow clone. Run 'git fetch --unshallow', or in GitHub Actions "
                                           "check out with 'fetch-depth: 0'."
                                         : "."));
}

std::string Repository::advice_for_unknown(const std::string& revision) const {
  if (!find("HEAD")) return "This branch has no commit yet.";
  if (contains(revision, "..")) return "Give one revision, not a range; 'main...' means the merge base with main.";
  for (const std::string remotes = git({"remote"}); const std::string_view remote : split(remotes)) {
    if (const std::string name = fmt::format("{}/{}", remote, revision); find(name)) {
      return fmt::format("Did you mean '{}' in its place?", name);
    }
  }
  if (!is_shallow()) return "See 'git branch --all' and 'git tag', or fetch it first.";
  return "This clone is shallow. Run 'git fetch --unshallow --tags origin \"+refs/heads/*:refs/remotes/origin/*\"', or "
         "in GitHub Actions check out with 'fetch-depth: 0'.";
}

bool Repository::has_object(const std::string& hash) const {
  return attempt({.arguments = {"cat-file", "-e", hash}}).outcome.ok();
}

bool Repository::is_ancestor(const std::string& older, const std::string& newer) const {
  return attempt({.arguments = {"merge-base", "--is-ancestor", older, newer}}).outcome.ok();
}

}  // namespace whyslow::revisions
