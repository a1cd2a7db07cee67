#include "workflows/revisions/copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/failure.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/revisions/build_output.h"
#include "workflows/revisions/stamps.h"

namespace whyslow::revisions {
namespace {

// The object that a Git LFS pointer file names (https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md).
std::optional<std::string> large_object_of(const fs::path& file) {
  constexpr std::uintmax_t kMaxPointerBytes = 1024;
  constexpr size_t kDigits = 64;
  constexpr std::string_view kKey = "\noid sha256:";
  if (fs::file_size(file) > kMaxPointerBytes) return std::nullopt;
  const std::string text = read_file(file);
  const size_t key = text.find(kKey);
  if (!text.starts_with("version https://git-lfs.github.com/spec/") || key == std::string::npos) return std::nullopt;
  std::string object = text.substr(key + kKey.size(), kDigits);
  if (object.size() != kDigits || !trim(object, "0123456789abcdef").empty()) return std::nullopt;
  return object;
}

// False when the content of a pointer was never fetched.
bool fill_large_file(const Repository& repository, const fs::path& file) {
  const auto object = large_object_of(file);
  if (!object) return true;
  for (const fs::path& store : repository.stores()) {
    const fs::path content = store / "lfs/objects" / object->substr(0, 2) / object->substr(2, 2) / *object;
    if (!fs::exists(content)) continue;
    const fs::perms permissions = fs::status(file).permissions();
    fs::copy_file(content, file, fs::copy_options::overwrite_existing);
    fs::permissions(file, permissions);
    return true;
  }
  return false;
}

// Where the user's own file is a pointer too, the benchmark evidently does without the content.
void report_unfetched(const Repository& repository, const Source& source, const std::vector<std::string>& files) {
  if (files.empty()) return;
  const auto needed = std::ranges::find_if(files, [&](const std::string& file) {
    return fs::is_regular_file(repository.root() / file) && !large_object_of(repository.root() / file);
  });
  const std::string message =
      fmt::format("{} of {} is a Git LFS pointer whose content is not here. Run: git lfs fetch origin {}",
                  needed != files.end() ? *needed : files.front(), source.revision, source.commit.hash);
  if (needed != files.end()) throw Failure(message);
  progress::note(message);
}

// New files may have been generated. Their old times let make renew them.
void keep_times_of_new_files(const Repository& repository, const Source& source, const fs::path& root) {
  std::error_code absent;
  for (const std::string& path : source.new_files) {
    const auto written = fs::last_write_time(repository.root() / path, absent);
    if (!absent && !fs::is_symlink(root / path)) fs::last_write_time(root / path, written, absent);
  }
}

}  // namespace

void check_out(const Repository& repository, const Source& source, const fs::path& root) {
  const Stamps before = stamps_below(root);
  fs::create_directories(root / ".git");
  const auto old = fs::file_time_type::clock::now() - std::chrono::hours(24);
  try {
    repository.run(
        {.arguments = {"read-tree", "--reset", "-u", source.tree}, .index = root / ".git/index", .work_tree = root});
  } catch (const Failure& failure) {
    if (!repository.attempt({.arguments = {"config", "--get-regexp", "^remote\\..*\\.promisor$"}}).outcome.ok()) throw;
    throw Failure(fmt::format("this partial clone lacks files of {}. Fetch them with: git archive {} >/dev/null",
                              source.revision, source.commit.hash));
  }
  std::vector<std::string> unfetched;
  for (const auto& [path, stamp] : stamps_below(root)) {
    const fs::path file = root / path;
    if ((before.contains(path) && before.at(path) == stamp) || !fs::is_regular_file(fs::symlink_status(file))) continue;
    if (!fill_large_file(repository, file)) unfetched.push_back(path);
    if (is_compiled(file)) fs::last_write_time(file, old);  // Committed build output.
  }
  if (before.empty()) keep_times_of_new_files(repository, source, root);
  report_unfetched(repository, source, unfetched);
}

void describe_to_git(const Repository& repository, const Commit& commit, const fs::path& root) {
  constexpr size_t kSha1Digits = 40;
  const fs::path git_folder = root / ".git";
  fs::create_directories(git_folder / "refs");
  write_file(git_folder / "HEAD", commit.hash + '\n');
  write_file(git_folder / "config",
             fmt::format("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {}\n",
                         commit.hash.size() == kSha1Digits ? "sha1" : "sha256"));
  write_file(git_folder / "objects/info/alternates", (repository.common_folder() / "objects\n").string());
  const std::string tags = repository.git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  write_file(git_folder / "packed-refs", tags.empty() ? "" : tags + '\n');
  if (repository.is_shallow()) write_file(git_folder / "shallow", read_file(repository.common_folder() / "shallow"));
}

std::vector<std::string> copy_missing(const Repository& repository, const std::vector<std::string>& files,
                                      const fs::path& root) {
  std::vector<std::string> copied;
  for (const std::string& path : files) {
    throw_if_interrupted();
    const fs::path original = repository.root() / path;
    const fs::path copy = root / path;
    if (fs::exists(fs::symlink_status(copy)) || !fs::exists(original)) continue;
    fs::create_directories(copy.parent_path());
    if (fs::is_regular_file(original)) {
      fs::copy_file(original, copy);
      fs::last_write_time(copy, fs::last_write_time(original));
    } else if (fs::is_symlink(original)) {
      fs::create_symlink(fs::canonical(original), copy);
    }
    copied.push_back(path);
  }
  return copied;
}

}  // namespace whyslow::revisions
