#include "profilers/jvm/archive.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "support/text.h"

// Offsets are those of the ZIP specification (APPNOTE.TXT), section 4.3.
namespace whyslow::jvm {
namespace {

constexpr std::uint64_t kLargestZipPart = 256 << 20;  // The directory, or one resource.
constexpr std::size_t kZipTailBytes = 66 << 10;       // The end records, and a comment of any length.
constexpr std::string_view kManifest = "META-INF/MANIFEST.MF";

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

struct ZipEntry {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
  bool is_deflated = false;
};

std::vector<ZipEntry> zip_entries(const fs::path& path) {
  std::error_code not_a_file;
  const std::uint64_t size = fs::file_size(path, not_a_file);
  if (not_a_file) return {};
  std::ifstream file(path);
  const std::uint64_t tail_start = size - std::min<std::uint64_t>(size, kZipTailBytes);
  const std::string tail = read_range(file, tail_start, kZipTailBytes);
  std::size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) return {};
  // A jar of more than 65,535 files has a wider record before that one.
  constexpr std::size_t kWideRecordBytes = 56 + 20;
  const bool is_wide = end >= kWideRecordBytes && tail.compare(end - kWideRecordBytes, 4, "PK\6\6") == 0;
  if (is_wide) end -= kWideRecordBytes;
  const std::uint64_t directory_size = is_wide ? little_endian(tail, end + 40, 8) : little_endian(tail, end + 12, 4);
  const std::uint64_t stated_start = is_wide ? little_endian(tail, end + 48, 8) : little_endian(tail, end + 16, 4);
  const std::uint64_t directory_start = tail_start + end - directory_size;
  const std::string directory = read_range(file, directory_start, directory_size);

  constexpr std::size_t kEntryBytes = 46;
  std::vector<ZipEntry> entries;
  for (std::size_t at = 0; at + kEntryBytes <= directory.size() && directory.compare(at, 4, "PK\1\2") == 0;) {
    const auto field = [&](std::size_t offset, std::size_t bytes) {
      return little_endian(directory, at + offset, bytes);
    };
    entries.push_back({.name = directory.substr(at + kEntryBytes, field(28, 2)),
                       // The starts differ where a script precedes the archive.
                       .start = field(42, 4) + directory_start - stated_start,
                       .packed_size = field(20, 4),
                       .size = field(24, 4),
                       .checksum = field(16, 4),
                       .is_deflated = field(10, 2) == Z_DEFLATED});
    at += kEntryBytes + field(28, 2) + field(30, 2) + field(32, 2);
  }
  return entries;
}

// Build tools put dates, versions and commits there.
bool describes_the_build(std::string_view name) {
  return name == kManifest || name.starts_with("META-INF/maven/") || name == "git.properties";
}

}  // namespace

std::optional<std::string> read_resource(const fs::path& class_path_entry, std::string_view name) {
  std::error_code missing;
  if (fs::is_directory(class_path_entry, missing)) return try_read_file(class_path_entry / name);
  const std::vector<ZipEntry> entries = zip_entries(class_path_entry);
  const auto entry = std::ranges::find(entries, name, &ZipEntry::name);
  if (entry == entries.end()) return std::nullopt;
  std::ifstream file(class_path_entry);
  const std::string header = read_range(file, entry->start, 30);
  const std::uint64_t start = entry->start + 30 + little_endian(header, 26, 2) + little_endian(header, 28, 2);
  std::string content = read_range(file, start, entry->packed_size);
  if (entry->is_deflated) return inflated(std::move(content), entry->size);
  return content;
}

std::string manifest_attribute(const fs::path& jar, std::string_view name) {
  // A line of more than 72 bytes goes on in the next, after a space.
  const std::string manifest =
      replace_all(replace_all(read_resource(jar, kManifest).value_or(""), "\r", ""), "\n ", "");
  const std::string start = fmt::format("{}: ", name);
  for (const std::string_view line : split(manifest, "\n")) {
    if (line.starts_with(start)) return std::string(trim(line.substr(start.size())));
  }
  return {};
}

std::vector<fs::path> with_linked_jars(std::vector<fs::path> class_path) {
  std::set<fs::path> seen(class_path.begin(), class_path.end());
  for (std::size_t at = 0; at < class_path.size(); ++at) {
    const std::string links = manifest_attribute(class_path[at], "Class-Path");
    for (std::string_view link : split(links)) {
      if (link.starts_with("file:")) link.remove_prefix(std::string_view("file:").size());
      std::error_code missing;
      fs::path path = fs::canonical(class_path[at].parent_path() / replace_all(std::string(link), "%20", " "), missing);
      if (!missing && seen.insert(path).second) class_path.push_back(std::move(path));
    }
  }
  return class_path;
}

std::optional<std::string> bytecode_in(const fs::path& file) {
  if (file.extension() == ".class") return try_read_file(file);
  if (file.extension() != ".jar") return std::nullopt;
  std::vector<ZipEntry> entries = zip_entries(file);
  if (entries.empty()) return std::nullopt;
  std::ranges::sort(entries, {}, &ZipEntry::name);
  std::string text = manifest_attribute(file, "Main-Class");
  for (const ZipEntry& entry : entries) {
    if (!describes_the_build(entry.name)) text += fmt::format("\n{} {} {}", entry.name, entry.size, entry.checksum);
  }
  return text;
}

}  // namespace whyslow::jvm
