#include "workflows/build/large_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/install_paths.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/build/stamps.h"

namespace whyslow::revisions {
namespace {

// The zero makes git show it as binary.
constexpr std::string_view kWorkingFilePointer("\0a large file of the working tree: ", 35);

// Hashed once for each stamp.
std::string hash_of_working_file(const Repository& repository, const fs::path& submodule, const std::string& path) {
  const fs::path file = repository.root() / submodule / path;
  const fs::path memo = cache_folder().value_or(repository.scratch()) / "hashes" / fingerprint(file.native());
  const std::string stamp = digits_of(stamp_of(file)) + ' ';
  if (const std::string known = try_read_file(memo).value_or(""); known.starts_with(stamp))
    return known.substr(stamp.size());
  std::string hash = repository.run({.arguments = {"hash-object", "--", path}, .submodule = submodule});
  write_file(memo, stamp + hash);
  return hash;
}

// Empty for a file that cannot be a pointer.
std::string pointer_text(const fs::path& file) {
  constexpr std::uintmax_t kMaxPointerBytes = 1024;
  return fs::is_regular_file(fs::symlink_status(file)) && fs::file_size(file) <= kMaxPointerBytes ? read_file(file)
                                                                                                  : "";
}

// https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md
std::optional<std::string> lfs_object_of(const std::string& text) {
  constexpr size_t kDigits = 64;
  constexpr std::string_view kKey = "\noid sha256:";
  const size_t key = text.find(kKey);
  if (!text.starts_with("version https://git-lfs.github.com/spec/") || key == std::string::npos) return std::nullopt;
  std::string object = text.substr(key + kKey.size(), kDigits);
  if (object.size() != kDigits || !trim(object, "0123456789abcdef").empty()) return std::nullopt;
  return object;
}

void fill_from(const fs::path& content, const fs::path& file) {
  const fs::perms permissions = fs::status(file).permissions();
  fs::copy_file(content, file, fs::copy_options::overwrite_existing);
  fs::permissions(file, permissions);
}

// False when the content was never fetched.
bool fill_from_lfs(const Repository& repository, const std::string& object, const fs::path& file) {
  return std::ranges::any_of(repository.stores(), [&](const fs::path& store) {
    const fs::path content = store / "lfs/objects" / object.substr(0, 2) / object.substr(2, 2) / object;
    if (fs::exists(content)) fill_from(content, file);
    return fs::exists(content);
  });
}

// Where the user's own file is a pointer too, the benchmark evidently does without the content.
void report_unfetched(const Repository& repository, const Source& source, const std::vector<std::string>& files) {
  if (files.empty()) return;
  const auto needed = std::ranges::find_if(files, [&](const std::string& file) {
    return fs::is_regular_file(repository.root() / file) && !lfs_object_of(pointer_text(repository.root() / file));
  });
  const std::string message =
      fmt::format("{} of {} is a Git LFS pointer whose content is not here. Run: git lfs fetch origin {}",
                  needed != files.end() ? *needed : files.front(), source.revision, source.commit.hash);
  if (needed != files.end()) throw Failure(message);
  progress::note(message);
}

}  // namespace

std::string object_for_large_file(const Repository& repository, const fs::path& submodule, const std::string& path) {
  std::string hash = hash_of_working_file(repository, submodule, path);
  if (repository.has_object(hash)) return hash;
  return repository.run(
      {.arguments = {"hash-object", "-w", "--stdin"}, .input = std::string(kWorkingFilePointer) + hash});
}

void fill_large_files(const Repository& repository, const Source& source, const fs::path& root,
                      const std::vector<std::string>& files) {
  std::vector<std::string> unfetched;
  for (const std::string& path : files) {
    throw_if_interrupted();
    const std::string text = pointer_text(root / path);
    if (text.starts_with(kWorkingFilePointer)) {
      fill_from(repository.root() / path, root / path);
      if (text.ends_with(hash_of_working_file(repository, {}, path))) continue;
      throw Failure(fmt::format("{} has changed in your working tree since whyslow started. Run it again.", path));
    }
    if (const auto object = lfs_object_of(text); object && !fill_from_lfs(repository, *object, root / path)) {
      unfetched.push_back(path);
    }
  }
  report_unfetched(repository, source, unfetched);
}

}  // namespace whyslow::revisions
