#include "collectors/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>

namespace whyslow::symbols {

std::optional<ElfFile> ElfFile::open(const fs::path& path) {
  return open(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::optional<ElfFile> ElfFile::open(Descriptor descriptor) {
  if (!descriptor) return std::nullopt;
  elf_version(EV_CURRENT);
  ElfFile file;
  file.descriptor_ = std::move(descriptor);
  // Private, because libelf changes section headers when it decompresses.
  file.elf_.reset(elf_begin(file.descriptor(), ELF_C_READ_MMAP_PRIVATE, nullptr));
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

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(handle(), &bytes);
  std::string id;
  for (ssize_t at = 0; at < size; ++at) id += fmt::format("{:02x}", static_cast<const unsigned char*>(bytes)[at]);
  return id;
}

}  // namespace whyslow::symbols
