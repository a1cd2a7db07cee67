#include "collectors/symbols/cache_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "support/descriptor.h"
#include "support/failure.h"
#include "support/install_paths.h"

namespace whyslow::symbols {
namespace {

// Change the number with the layout of any file, or with the way in which functions are named.
constexpr std::string_view kCacheFolder = "symbols-5";
constexpr std::int64_t kLargestCacheBytes = 512 << 20;
constexpr std::size_t kMostCacheFiles = 2000;

void prune_cache(const fs::path& folder) {
  std::vector<std::pair<struct stat, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (struct stat status{}; lstat(entry->path().c_str(), &status) == 0) files.emplace_back(status, entry->path());
  }
  std::ranges::sort(files, std::greater(),
                    [](const auto& file) { return std::max(file.first.st_atime, file.first.st_mtime); });
  std::int64_t bytes = 0;
  for (std::size_t rank = 0; rank < files.size(); ++rank) {
    bytes += files[rank].first.st_size;
    if (bytes > kLargestCacheBytes || rank >= kMostCacheFiles) fs::remove(files[rank].second, error);
  }
}

}  // namespace

std::optional<fs::path> cache_file(std::string_view name) {
  const auto folder = cache_folder();
  if (!folder) return std::nullopt;
  mkdir((*folder / kCacheFolder).c_str(), 0700);
  return *folder / kCacheFolder / name;
}

void store_in_cache(const fs::path& file, std::string_view content) {
  try {
    write_file(file, content);
  } catch (const Failure&) {
    return;
  }
  prune_cache(file.parent_path());
}

void append_to_cache(const fs::path& file, std::string_view content) {
  const Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!output) return;
  const bool is_new = lseek(output.get(), 0, SEEK_END) == 0;
  // One write, so that the records of two processes do not mix.
  if (write(output.get(), content.data(), content.size()) != std::ssize(content)) unlink(file.c_str());
  // Listing the folder takes milliseconds, so only one new file in 32 pays for it.
  if (is_new && checksum_of(file.native()) % 32 == 0) prune_cache(file.parent_path());
}

std::uint32_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

MappedFile::MappedFile(const std::optional<fs::path>& path) {
  const Descriptor file(path ? open(path->c_str(), O_RDONLY | O_CLOEXEC) : -1);
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return;
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace whyslow::symbols
