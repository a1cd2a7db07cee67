#include "workflows/build/stamps.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <memory>

namespace whyslow::revisions {
namespace {

// The time of the last change to the inode, unlike the modification time, cannot be set back. It has the low bits.
constexpr int kChangeTimeBits = 24;

Stamp stamp_from(struct stat status, bool is_installed = false) {
  if (is_installed) {
    // `perf record` changes the inodes of installed files, by making hard links to them, and each CI job has new ones.
    status.st_ino = 0;
    status.st_ctim = status.st_mtim;
  }
  const std::int64_t content[] = {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
                                  status.st_mtim.tv_nsec};
  return Stamp{XXH3_64bits(content, sizeof content) << kChangeTimeBits |
               XXH3_64bits(&status.st_ctim, sizeof status.st_ctim) >> (64 - kChangeTimeBits)};
}

// By descriptors, which is twice as fast as by whole paths.
template <typename Visit>
void visit_below(int parent, const char* name, const std::string& prefix, const Visit& visit) {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view inner = entry->d_name;
    if (inner == "." || inner == ".." || (prefix.empty() && inner == ".git")) continue;
    struct stat status {};
    if (fstatat(dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    visit(prefix + entry->d_name, status);
    if (S_ISDIR(status.st_mode)) visit_below(dirfd(listing.get()), entry->d_name, prefix + entry->d_name + '/', visit);
  }
}

}  // namespace

Stamp stamp_of(const std::string& path) {
  struct stat status {};
  const bool is_installed = path.starts_with("/usr/") || path.starts_with("/lib") || path.starts_with("/bin/");
  return stat(path.c_str(), &status) == 0 ? stamp_from(status, is_installed) : Stamp::absent;
}

Stamp stamp_in(const Stamps& stamps, const std::string& path) {
  const auto found = stamps.find(path);
  return found != stamps.end() ? found->second : Stamp::absent;
}

bool differ_only_in_change_time(Stamp left, Stamp right) {
  return (static_cast<std::uint64_t>(left) ^ static_cast<std::uint64_t>(right)) >> kChangeTimeBits == 0;
}

std::string digits_of(Stamp stamp) { return fmt::format("{:x}", static_cast<std::uint64_t>(stamp)); }

Stamps stamps_below(const fs::path& root) {
  Stamps stamps;
  visit_below(AT_FDCWD, root.c_str(), "", [&](const std::string& path, const struct stat& status) {
    stamps.emplace(path, S_ISDIR(status.st_mode) ? Stamp::folder : stamp_from(status));
  });
  return stamps;
}

double bytes_below(const fs::path& root) {
  double bytes = 0;
  visit_below(AT_FDCWD, root.c_str(), "", [&](const std::string&, const struct stat& status) {
    bytes += static_cast<double>(status.st_blocks) * S_BLKSIZE / (S_ISDIR(status.st_mode) ? 1 : status.st_nlink);
  });
  return bytes;
}

bool changed_since(const std::string& path, std::chrono::system_clock::time_point moment) {
  struct stat status {};
  stat(path.c_str(), &status);
  return std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) >
         moment.time_since_epoch();
}

}  // namespace whyslow::revisions
