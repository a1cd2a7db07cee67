#include "workflows/revisions/stamps.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace whyslow::revisions {
namespace {

// The time of the last change to the inode, unlike the modification time, cannot be set back.
std::string stamp_from(const struct stat& status, bool is_installed = false) {
  // But `perf record` changes the inodes of installed files, by making hard links to them.
  const timespec& time = is_installed ? status.st_mtim : status.st_ctim;
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, time.tv_sec, time.tv_nsec);
}

template <typename Visit>
void visit_below(const fs::path& root, Visit visit) {
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error);
  for (; entry != fs::end(entry); entry.increment(error)) {
    struct stat status {};
    if (entry.depth() == 0 && entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (lstat(entry->path().c_str(), &status) == 0) {
      visit(entry->path().native(), status);
    }
  }
}

}  // namespace

std::string stamp_of(const fs::path& path) {
  struct stat status {};
  const bool is_installed = path.native().starts_with("/usr/") || path.native().starts_with("/lib");
  return stat(path.c_str(), &status) == 0 ? stamp_from(status, is_installed) : "";
}

Stamps stamps_below(const fs::path& root) {
  Stamps stamps;
  visit_below(root, [&](const std::string& path, const struct stat& status) {
    stamps[path.substr(root.native().size() + 1)] = S_ISDIR(status.st_mode) ? kFolderStamp : stamp_from(status);
  });
  return stamps;
}

std::uintmax_t bytes_below(const fs::path& root) {
  std::uintmax_t bytes = 0;
  visit_below(root, [&](const std::string&, const struct stat& status) { bytes += status.st_blocks * S_BLKSIZE; });
  return bytes;
}

}  // namespace whyslow::revisions
