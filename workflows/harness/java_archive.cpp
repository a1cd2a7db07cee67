#include "workflows/harness/java_archive.h"

#include <zlib.h>

#include <algorithm>
#include <fstream>

// Offsets are those of the ZIP specification (APPNOTE.TXT), section 4.3.
namespace whyslow::harness {
namespace {

constexpr std::uint64_t kLargestZipPart = 256 << 20;  // The directory, or one resource.
constexpr std::size_t kZipTailBytes = 66 << 10;       // The end records, and a comment of any length.

std::uint64_t little_endian(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t byte = std::min(at + size, bytes.size()); byte > at; --byte) {
    value = value << 8 | static_cast<unsigned char>(bytes[byte - 1]);
  }
  return value;
}

std::string read_range(std::ifstream& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size > kLargestZipPart ? 0 : size, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(file.gcount());
  return bytes;
}

std::optional<std::string> inflated(std::string packed, std::uint64_t size) {
  z_stream stream{};
  if (size > kLargestZipPart || inflateInit2(&stream, -MAX_WBITS) != Z_OK) return std::nullopt;
  std::string bytes(size, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace

std::optional<std::string> read_resource(const fs::path& class_path_entry, std::string_view name) {
  std::error_code not_a_file;
  const std::uint64_t size = fs::file_size(class_path_entry, not_a_file);
  if (not_a_file) return try_read_file(class_path_entry / name);
  std::ifstream file(class_path_entry);
  const std::uint64_t tail_start = size - std::min<std::uint64_t>(size, kZipTailBytes);
  const std::string tail = read_range(file, tail_start, kZipTailBytes);
  std::size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) return std::nullopt;
  // A jar of more than 65,535 files has a wider record before that one.
  constexpr std::size_t kWideRecordBytes = 56 + 20;
  const bool is_wide = end >= kWideRecordBytes && tail.compare(end - kWideRecordBytes, 4, "PK\6\6") == 0;
  if (is_wide) end -= kWideRecordBytes;
  const std::uint64_t directory_size = is_wide ? little_endian(tail, end + 40, 8) : little_endian(tail, end + 12, 4);
  const std::uint64_t stated_start = is_wide ? little_endian(tail, end + 48, 8) : little_endian(tail, end + 16, 4);
  const std::uint64_t directory_start = tail_start + end - directory_size;
  const std::string directory = read_range(file, directory_start, directory_size);

  constexpr std::size_t kEntryBytes = 46;
  for (std::size_t at = 0; at + kEntryBytes <= directory.size();) {
    const auto field = [&](std::size_t offset, std::size_t bytes) {
      return little_endian(directory, at + offset, bytes);
    };
    if (directory.compare(at + kEntryBytes, field(28, 2), name) == 0) {
      // The starts differ where a script precedes the archive.
      const std::uint64_t start = field(42, 4) + directory_start - stated_start;
      const std::string header = read_range(file, start, 30);
      std::string content =
          read_range(file, start + 30 + little_endian(header, 26, 2) + little_endian(header, 28, 2), field(20, 4));
      if (field(10, 2) == Z_DEFLATED) return inflated(std::move(content), field(24, 4));
      return content;
    }
    at += kEntryBytes + field(28, 2) + field(30, 2) + field(32, 2);
  }
  return std::nullopt;
}

}  // namespace whyslow::harness
