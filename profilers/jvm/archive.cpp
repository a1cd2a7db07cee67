#include "profilers/jvm/archive.h"

#include <fmt/core.h>
#include <unzip.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::uint64_t kLargestResourceBytes = 256 << 20;
constexpr std::string_view kManifest = "META-INF/MANIFEST.MF";

using Zip = std::unique_ptr<void, decltype(&unzClose)>;

// Null for any other file. Unlike libzip, minizip also reads a jar that starts with a launch script.
Zip open_zip(const fs::path& path) {
  std::error_code missing;
  return {fs::is_regular_file(path, missing) ? unzOpen64(path.c_str()) : nullptr, unzClose};
}

struct ZipEntry {
  std::string name;
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
};

ZipEntry current_entry(const Zip& zip) {
  unz_file_info64 info{};
  unzGetCurrentFileInfo64(zip.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0);
  std::string name(info.size_filename, '\0');
  unzGetCurrentFileInfo64(zip.get(), nullptr, name.data(), name.size(), nullptr, 0, nullptr, 0);
  return {std::move(name), info.uncompressed_size, info.crc};
}

// Empty where the directory is damaged.
std::vector<ZipEntry> zip_entries(const fs::path& path) {
  const Zip zip = open_zip(path);
  std::vector<ZipEntry> entries;
  int status = unzGoToFirstFile(zip.get());
  for (; status == UNZ_OK; status = unzGoToNextFile(zip.get())) entries.push_back(current_entry(zip));
  return status == UNZ_END_OF_LIST_OF_FILE ? entries : std::vector<ZipEntry>();
}

// Build tools put dates, versions and commits there.
bool describes_the_build(std::string_view name) {
  return name == kManifest || name.starts_with("META-INF/maven/") || name == "git.properties";
}

}  // namespace

std::optional<std::string> read_resource(const fs::path& class_path_entry, std::string_view name) {
  std::error_code missing;
  if (fs::is_directory(class_path_entry, missing)) return try_read_file(class_path_entry / name);
  constexpr int kCaseSensitive = 1;
  const Zip zip = open_zip(class_path_entry);
  if (unzLocateFile(zip.get(), std::string(name).c_str(), kCaseSensitive) != UNZ_OK) return std::nullopt;
  const std::uint64_t size = current_entry(zip).size;
  if (size > kLargestResourceBytes || unzOpenCurrentFile(zip.get()) != UNZ_OK) return std::nullopt;
  std::string content(size, '\0');
  const bool is_whole = std::cmp_equal(unzReadCurrentFile(zip.get(), content.data(), size), size);
  return is_whole && unzCloseCurrentFile(zip.get()) == UNZ_OK ? std::optional(std::move(content)) : std::nullopt;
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
