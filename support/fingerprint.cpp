#include "support/fingerprint.h"

#include <fmt/core.h>

#include <cstdint>
#include <fstream>

namespace whyslow {
namespace {

class Fnv1a {
 public:
  void add(std::string_view bytes) {
    for (const unsigned char byte : bytes) hash_ = (hash_ ^ byte) * 0x100000001b3;
  }
  std::string digits() const { return fmt::format("{:016x}", hash_); }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace

std::string fingerprint(std::string_view content) {
  Fnv1a hash;
  hash.add(content);
  return hash.digits();
}

std::string file_fingerprint(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(fs::symlink_status(path, error))) return {};
  std::ifstream file(path, std::ios::binary);
  Fnv1a hash;
  char block[65536];
  while (file.read(block, sizeof block).gcount() > 0) hash.add({block, static_cast<std::size_t>(file.gcount())});
  return file.eof() ? hash.digits() : "";
}

}  // namespace whyslow
