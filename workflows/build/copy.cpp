#include "workflows/build/copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/interrupt.h"
#include "support/phrases.h"
#include "support/text.h"
#include "workflows/build/build_output.h"
#include "workflows/build/large_files.h"
#include "workflows/build/stamps.h"

namespace whyslow::revisions {
namespace {

// New files may have been generated. Their old times let make renew them.
void keep_times_of_new_files(const Repository& repository, const Source& source, const fs::path& root) {
  std::error_code absent;
  for (const std::string& path : source.new_files) {
    const auto written = fs::last_write_time(repository.root() / path, absent);
    if (!absent && !fs::is_symlink(root / path)) fs::last_write_time(root / path, written, absent);
  }
}

// With the folders that this leaves empty.
void remove_from_copy(const fs::path& root, fs::path path) {
  remove_tree(root / path);
  while (path.has_parent_path() && rmdir((root / path.parent_path()).c_str()) == 0) path = path.parent_path();
}

// Some builds start again when the time of a file in .git changes.
void write_if_changed(const fs::path& file, const std::string& content) {
  if (try_read_file(file) != content) write_file(file, content);
}

Failure checkout_failure(const Repository& repository, const Source& source, const std::string& errors) {
  if (!repository.attempt({.arguments = {"config", "--get-regexp", "^remote\\..*\\.promisor$"}}).outcome.ok()) {
    write_file(repository.scratch() / "errors", errors);
    return Failure(
        fmt::format("cannot check out {}:{}", source.revision, last_lines(repository.scratch() / "errors", 6)));
  }
  return Failure(fmt::format("this partial clone lacks files of {}. Fetch them with: git archive {} >/dev/null",
                             source.revision, source.commit.hash));
}

}  // namespace

void check_out(const Repository& repository, const Source& source, const fs::path& root, Present present) {
  const auto git = [&](std::vector<std::string> arguments, const std::string& input = {}) {
    auto ran = repository.attempt({std::move(arguments), input, root / ".git/index", root});
    if (!ran.outcome.ok()) throw checkout_failure(repository, source, ran.errors);
    return std::move(ran.output);
  };
  // Not `read-tree -u`, which would also renew every file that is a pointer in the tree.
  const bool is_first = !fs::exists(root / ".git/index");
  fs::create_directories(root / ".git");
  // Each change is a letter, then its path.
  const auto changes = records(is_first ? "" : git({"diff-index", "--cached", "-z", "--name-status", source.tree}));
  std::string missing;
  bool changes_attributes = false;
  for (size_t index = 0; index + 1 < changes.size(); index += 2) {
    const std::string& path = changes[index + 1];
    remove_from_copy(root, path);
    if (changes[index] != "A") missing.append(path).append(kRecordEnd);  // "A": only the earlier tree has it.
    changes_attributes |= path.ends_with(".gitattributes");
  }
  // Attributes decide how other files are written.
  if (changes_attributes) {
    for (const std::string& path : records(git({"ls-files", "-z"}))) remove_from_copy(root, path);
  }
  if (is_first || !changes.empty()) git({"read-tree", "--reset", "-i", source.tree});
  if (is_first || changes_attributes || present == Present::some) missing = git({"ls-files", "-z", "--deleted"});
  if (missing.empty()) return;
  git({"checkout-index", "--force", "--index", "-z", "--stdin"}, missing);
  const std::vector<std::string> written = records(missing);
  fill_large_files(repository, source, root, written);
  const auto old = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const std::string& path : written) {
    const fs::path file = root / path;
    if (is_compiled(file) && !fs::is_symlink(file)) fs::last_write_time(file, old);  // Committed build output.
  }
  if (is_first) keep_times_of_new_files(repository, source, root);
}

GitView describe_to_git(const Repository& repository, const Source& source, const fs::path& root) {
  constexpr size_t kSha1Digits = 40;
  const Commit& commit = source.commit;
  GitView view{.revision_names = {commit.abbreviated()}};
  for (const fs::path& store : repository.stores()) view.object_stores.push_back(store / "objects");
  std::string tags;
  for (const std::string_view line : split(repository.tags(), "\n")) {
    const auto fields = split(line);
    tags += fmt::format("{} {}\n", fields.at(0), fields.at(1));
    if (contains(line, commit.hash)) view.revision_names.push_back('"' + fs::path(fields[1]).filename().string());
  }
  view.digest = fingerprint(commit.hash + (source.tree == commit.tree ? " clean " : " dirty ") + tags);
  const fs::path git_folder = root / ".git";
  fs::create_directories(git_folder / "refs");
  write_if_changed(git_folder / "HEAD", commit.hash + '\n');
  write_if_changed(git_folder / "config",
                   fmt::format("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {}\n",
                               commit.hash.size() == kSha1Digits ? "sha1" : "sha256"));
  write_if_changed(git_folder / "objects/info/alternates", (repository.common_folder() / "objects\n").string());
  write_if_changed(git_folder / "packed-refs", tags);
  if (repository.is_shallow())
    write_if_changed(git_folder / "shallow", read_file(repository.common_folder() / "shallow"));
  return view;
}

bool drop_outdated_copies(const Repository& repository, const std::vector<std::string>& files, const fs::path& store,
                          const fs::path& root) {
  const std::set<std::string> wanted(files.begin(), files.end());
  bool dropped = false;
  std::error_code absent;
  for (const auto& [name, stamp] : stamps_below(store)) {
    if (stamp == Stamp::folder) continue;
    const fs::path path = fs::path(name).replace_extension();
    const fs::path original = repository.root() / path;
    // The times differ where a benchmark wrote to the copy.
    if (wanted.contains(path) && name.ends_with('.' + digits_of(stamp_of(original))) &&
        fs::last_write_time(store / name, absent) == fs::last_write_time(original, absent)) {
      continue;
    }
    if (fs::equivalent(store / name, root / path, absent)) remove_from_copy(root, path);
    fs::remove(store / name);
    dropped = true;
  }
  return dropped;
}

std::vector<std::string> copy_missing(const Repository& repository, const std::vector<std::string>& files,
                                      const fs::path& store, const fs::path& root) {
  std::vector<std::string> copied;
  for (const std::string& path : files) {
    throw_if_interrupted();
    const fs::path original = repository.root() / path;
    if (fs::exists(fs::symlink_status(root / path)) || !fs::exists(original)) continue;
    const fs::path kept = store / (path + '.' + digits_of(stamp_of(original)));
    for (const fs::path& file : {kept, root / path}) fs::create_directories(file.parent_path());
    if (!fs::exists(kept) && fs::is_regular_file(original)) {
      fs::copy_file(original, kept);
      fs::last_write_time(kept, fs::last_write_time(original));
    } else if (!fs::exists(kept)) {
      fs::create_symlink(fs::canonical(original), kept);
    }
    fs::create_hard_link(kept, root / path);
    copied.push_back(path);
  }
  return copied;
}

}  // namespace whyslow::revisions
