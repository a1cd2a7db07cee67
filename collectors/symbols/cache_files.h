#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

// The files under the user's cache folder. Everything works without them, only slower.
namespace whyslow::symbols {

// Empty where there is no cache folder.
std::optional<fs::path> cache_file(std::string_view name);

// These give up silently, as on a full disk. Both remove the oldest files when the cache has grown too large.
void store_in_cache(const fs::path& file, std::string_view content);
void append_to_cache(const fs::path& file, std::string_view content);

std::uint32_t checksum_of(std::string_view bytes);

// The content of a file, mapped; empty when it cannot be read.
class MappedFile {
 public:
  explicit MappedFile(const std::optional<fs::path>& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace whyslow::symbols
