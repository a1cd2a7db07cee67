#include "collectors/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

namespace whyslow::symbols {

void DwarfCloser::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }

std::optional<ElfFile> ElfFile::open(const fs::path& path) {
  auto file = open(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
  if (file) file->path_ = path;
  return file;
}

std::optional<ElfFile> ElfFile::open(Descriptor descriptor) {
  // Private, because libelf changes section headers when it decompresses.
  return read(std::move(descriptor), [](int number) { return elf_begin(number, ELF_C_READ_MMAP_PRIVATE, nullptr); });
}

std::optional<ElfFile> ElfFile::from_bytes(std::string_view bytes) {
  Descriptor copy(memfd_create("elf", MFD_CLOEXEC));
  if (!copy || write(copy.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) return std::nullopt;
  return read(std::move(copy), dwelf_elf_begin);
}

std::optional<ElfFile> ElfFile::read(Descriptor descriptor, Elf* (*begin)(int)) {
  if (!descriptor) return std::nullopt;
  elf_version(EV_CURRENT);
  ElfFile file;
  file.descriptor_ = std::move(descriptor);
  file.elf_.reset(begin(file.descriptor()));
  if (gelf_getehdr(file.handle(), &file.header_) == nullptr) return std::nullopt;
  std::size_t size = 0;
  const char* image = elf_rawfile(file.handle(), &size);
  file.image_ = {image, size};
  std::size_t names = 0;
  elf_getshdrstrndx(file.handle(), &names);
  for (Section section; (section.handle = elf_nextscn(file.handle(), section.handle)) != nullptr;) {
    if (gelf_getshdr(section.handle, &section.header) == nullptr) break;
    const char* name = elf_strptr(file.handle(), names, section.header.sh_name);
    section.name = name == nullptr ? "" : name;
    file.sections_.push_back(section);
  }
  return file;
}

std::vector<GElf_Phdr> ElfFile::segments(std::uint32_t type) const {
  std::vector<GElf_Phdr> found;
  GElf_Phdr segment{};
  for (int number = 0; gelf_getphdr(handle(), number, &segment) != nullptr; ++number) {
    if (segment.p_type == type) found.push_back(segment);
  }
  return found;
}

const ElfFile::Section* ElfFile::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name && section.header.sh_type != SHT_NOBITS) return &section;
  }
  return nullptr;
}

const ElfFile::Section* ElfFile::section_at(std::uint64_t address) const {
  for (const Section& section : sections_) {
    if ((section.header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && section.holds(address)) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::bytes_of(const Section& section) const {
  if (section.header.sh_type == SHT_NOBITS || section.header.sh_offset > image_.size()) return {};
  return image_.substr(section.header.sh_offset, section.header.sh_size);
}

std::string_view ElfFile::bytes_at(std::uint64_t address, std::uint64_t size) const {
  const Section* section = section_at(address);
  if (section == nullptr) return {};
  const std::string_view bytes = bytes_of(*section);
  return bytes.substr(std::min<std::uint64_t>(address - section->header.sh_addr, bytes.size()), size);
}

// libdw looks for .dwo, .dwp and dwz files from the path behind the descriptor, which for a copy is the wrong place. It
// takes no other hint, so the descriptor stands for the original while it asks. The content is already mapped.
DwarfHandle ElfFile::open_dwarf(const fs::path& home) const {
  const Descriptor own(fcntl(descriptor(), F_DUPFD_CLOEXEC, 0));
  const Descriptor original(::open(home.c_str(), O_PATH | O_CLOEXEC));
  const bool stands_in = own && original && dup3(original.get(), descriptor(), O_CLOEXEC) >= 0;
  DwarfHandle dwarf(dwarf_begin_elf(handle(), DWARF_C_READ, nullptr));
  if (stands_in) dup3(own.get(), descriptor(), O_CLOEXEC);
  return dwarf;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(handle(), &bytes);
  std::string id;
  for (ssize_t at = 0; at < size; ++at) id += fmt::format("{:02x}", static_cast<const unsigned char*>(bytes)[at]);
  return id;
}

}  // namespace whyslow::symbols
