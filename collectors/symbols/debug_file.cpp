#include "collectors/symbols/debug_file.h"

#include <elfutils/libdwelf.h>

#include "collectors/symbols/cache_files.h"

namespace whyslow::symbols {
namespace {

constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug";
constexpr std::size_t kLargestCopyBytes = 256 << 20;

bool serves_naming(std::string_view section) {
  for (const char* unused : {".debug_loc", ".debug_mac", ".debug_frame", ".debug_pub", ".debug_names"}) {
    if (section.starts_with(unused)) return false;
  }
  return section.starts_with(".debug_") || section == ".gnu_debugaltlink";
}

// An ELF file of only the sections that name addresses, decompressed. Empty when one cannot be read.
std::string decompressed_image(const ElfFile& file) {
  std::string image(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](std::string_view name, Elf64_Word type, std::string_view content) {
    headers.push_back({.sh_name = static_cast<Elf64_Word>(names.size()),
                       .sh_type = type,
                       .sh_offset = image.size(),
                       .sh_size = content.size(),
                       .sh_addralign = 1});
    names.append(name).push_back('\0');
    image += content;
  };
  for (const ElfFile::Section& section : file.sections()) {
    if (!serves_naming(section.name)) continue;
    if ((section.header.sh_flags & SHF_COMPRESSED) != 0) elf_compress(section.handle, 0, 0);
    const Elf_Data* data = elf_getdata(section.handle, nullptr);
    if (data == nullptr || data->d_type == ELF_T_CHDR || image.size() + data->d_size > kLargestCopyBytes) return {};
    if (data->d_buf != nullptr) add(section.name, SHT_PROGBITS, {static_cast<const char*>(data->d_buf), data->d_size});
  }
  add(".shstrtab", SHT_STRTAB, names + ".shstrtab" + '\0');
  image.resize((image.size() + 7) / 8 * 8);

  Elf64_Ehdr header = file.header();
  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = image.size();
  header.e_shnum = headers.size();
  header.e_shstrndx = headers.size() - 1;
  std::memcpy(image.data(), &header, sizeof header);
  for (const Elf64_Shdr& section : headers) append_value(image, section);
  return image;
}

}  // namespace

std::optional<ElfFile> find_debug_file(const ElfFile& binary, const fs::path& path) {
  const std::string id = binary.build_id();
  const fs::path system(kSystemDebugFolder);
  std::vector<fs::path> candidates;
  if (id.size() > 2) candidates.push_back(system / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(binary.handle(), &checksum)) {
    const fs::path folder = path.parent_path();
    candidates.insert(candidates.end(),
                      {folder / link, folder / ".debug" / link, system / folder.relative_path() / link});
  }
  for (const fs::path& candidate : candidates) {
    auto file = ElfFile::open(candidate);
    if (!file || (!file->has_dwarf() && file->find(".symtab") == nullptr)) continue;
    if (id.empty() ? checksum_of(file->image()) == checksum : file->build_id() == id) return file;
  }
  return std::nullopt;
}

std::optional<ElfFile> decompressed_copy(const ElfFile& file, const std::string& identity) {
  const ElfFile::Section* entries = file.find(".debug_info");
  if (entries == nullptr || (entries->header.sh_flags & SHF_COMPRESSED) == 0) return std::nullopt;
  const auto path = cache_file(identity + ".debug");
  if (!path || gelf_getclass(file.handle()) != ELFCLASS64) return std::nullopt;
  if (auto copy = ElfFile::open(*path); copy && copy->has_dwarf()) return copy;
  const std::string image = decompressed_image(file);
  if (image.empty()) return std::nullopt;
  store_in_cache(*path, image);
  return ElfFile::open(*path);
}

}  // namespace whyslow::symbols
