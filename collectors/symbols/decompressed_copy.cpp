#include "collectors/symbols/decompressed_copy.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "collectors/symbols/cache_files.h"

namespace whyslow::symbols {
namespace {

constexpr std::uint64_t kLargestKeptBytes = 256 << 20;
constexpr std::uint64_t kLargestCopyBytes = 2000 << 20;
constexpr Elf64_Word kZstdCompression = 2;  // ELFCOMPRESS_ZSTD, which libelf reads only from version 0.189.

bool serves_naming(std::string_view section) {
  for (const char* unused : {".debug_loc", ".debug_mac", ".debug_frame", ".debug_pub", ".debug_names"}) {
    if (section.starts_with(unused)) return false;
  }
  return section.starts_with(".debug_") || section == ".gnu_debugaltlink";
}

struct StoredSection {
  std::string_view name;
  std::string_view bytes;
  Elf64_Word compression = 0;
  std::uint64_t size = 0;  // Once decompressed.
};

std::vector<StoredSection> naming_sections(const ElfFile& file) {
  std::vector<StoredSection> sections;
  for (const ElfFile::Section& section : file.sections()) {
    if (!serves_naming(section.name)) continue;
    const std::string_view bytes = file.bytes_of(section);
    if ((section.header.sh_flags & SHF_COMPRESSED) == 0 || bytes.size() < sizeof(Elf64_Chdr)) {
      sections.push_back({section.name, bytes, 0, bytes.size()});
    } else {
      const auto header = value_at<Elf64_Chdr>(bytes, 0);
      sections.push_back({section.name, bytes.substr(sizeof header), header.ch_type, header.ch_size});
    }
  }
  return sections;
}

bool decompress(const StoredSection& section, char* into) {
  const auto [name, bytes, compression, size] = section;
  if (compression == 0) return bytes.copy(into, size) == size;
  if (compression == kZstdCompression) return ZSTD_decompress(into, size, bytes.data(), bytes.size()) == size;
  uLongf written = size;
  return compression == ELFCOMPRESS_ZLIB &&
         uncompress(reinterpret_cast<Bytef*>(into), &written, reinterpret_cast<const Bytef*>(bytes.data()),
                    bytes.size()) == Z_OK;
}

// An ELF file of only these sections, decompressed. Empty when one cannot be read.
std::string decompressed_image(Elf64_Ehdr header, std::vector<StoredSection> sections) {
  std::string names(1, '\0');
  sections.push_back({".shstrtab"});
  for (const StoredSection& section : sections) names.append(section.name).push_back('\0');
  sections.back() = {".shstrtab", names, 0, names.size()};

  std::string image(sizeof header, '\0');
  std::vector<Elf64_Shdr> headers(1);
  Elf64_Word name = 1;
  for (const StoredSection& section : sections) {
    headers.push_back({.sh_name = name,
                       .sh_type = SHT_PROGBITS,
                       .sh_offset = image.size(),
                       .sh_size = section.size,
                       .sh_addralign = 1});
    name += section.name.size() + 1;
    image.resize(image.size() + section.size);
    if (!decompress(section, image.data() + headers.back().sh_offset)) return {};
  }
  headers.back().sh_type = SHT_STRTAB;
  image.resize((image.size() + 7) / 8 * 8);

  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = image.size();
  header.e_shnum = headers.size();
  header.e_shstrndx = headers.size() - 1;
  std::memcpy(image.data(), &header, sizeof header);
  for (const Elf64_Shdr& section : headers) append_value(image, section);
  return image;
}

}  // namespace

std::optional<ElfFile> decompressed_copy(const ElfFile& file, const std::string& identity) {
  if (gelf_getclass(file.handle()) != ELFCLASS64) return std::nullopt;
  const std::vector<StoredSection> sections = naming_sections(file);
  if (std::ranges::all_of(sections, std::logical_not(), &StoredSection::compression)) return std::nullopt;
  const auto path = cache_file(identity + ".debug");
  if (auto kept = path ? ElfFile::open(*path) : std::nullopt; kept && kept->has_dwarf()) return kept;

  std::uint64_t size = 0;
  for (const StoredSection& section : sections) size += std::min(section.size, kLargestCopyBytes);
  const bool is_kept = path && size <= kLargestKeptBytes;
  const bool libdw_reads_it = std::ranges::count(sections, kZstdCompression, &StoredSection::compression) == 0;
  if (size >= kLargestCopyBytes || (libdw_reads_it && !is_kept)) return std::nullopt;
  const std::string image = decompressed_image(file.header(), sections);
  if (image.empty()) return std::nullopt;
  if (is_kept) store_in_cache(*path, image);
  if (auto kept = is_kept ? ElfFile::open(*path) : std::nullopt) return kept;
  return ElfFile::from_bytes(image);
}

}  // namespace whyslow::symbols
