#pragma once

#include <gelf.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

struct Dwarf;

namespace whyslow::symbols {

struct DwarfCloser {
  void operator()(Dwarf* dwarf) const;
};
using DwarfHandle = std::unique_ptr<Dwarf, DwarfCloser>;

// A mapped ELF file. Views into it live as long as it does.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    GElf_Shdr header{};
    Elf_Scn* handle = nullptr;

    bool holds(std::uint64_t address) const { return address - header.sh_addr < header.sh_size; }
  };

  // Empty when the file cannot be read or is not ELF.
  static std::optional<ElfFile> open(Descriptor descriptor);
  static std::optional<ElfFile> open(const fs::path& path);
  // From a copy of an image in memory, which may be compressed as a whole.
  static std::optional<ElfFile> from_bytes(std::string_view bytes);

  // Empty unless it was opened by its path.
  const fs::path& path() const { return path_; }
  Elf* handle() const { return elf_.get(); }
  int descriptor() const { return descriptor_.get(); }
  const GElf_Ehdr& header() const { return header_; }
  std::string_view image() const { return image_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::vector<GElf_Phdr> segments(std::uint32_t type) const;

  // Null unless the section is there with its content.
  const Section* find(std::string_view name) const;
  // The loaded section that holds the address, or null.
  const Section* section_at(std::uint64_t address) const;
  // As stored in the file.
  std::string_view bytes_of(const Section& section) const;
  // Up to `size` bytes of the file that are loaded at the address.
  std::string_view bytes_at(std::uint64_t address, std::uint64_t size) const;
  // In hexadecimal; empty when there is none.
  std::string build_id() const;
  bool has_dwarf() const { return find(".debug_info") != nullptr || find(".zdebug_info") != nullptr; }
  // Null where there is none. The files that it refers to are looked for as if this one lay at `home`.
  DwarfHandle open_dwarf(const fs::path& home = {}) const;
  bool is_go() const { return find(".go.buildinfo") != nullptr; }

 private:
  struct Closer {
    void operator()(Elf* elf) const { elf_end(elf); }
  };

  static std::optional<ElfFile> read(Descriptor descriptor, Elf* (*begin)(int));

  fs::path path_;
  Descriptor descriptor_;
  std::unique_ptr<Elf, Closer> elf_;
  GElf_Ehdr header_{};
  std::string_view image_;
  std::vector<Section> sections_;
};

// The value stored at `offset`, or zero where the bytes end too soon.
template <typename Value>
Value value_at(std::string_view bytes, std::uint64_t offset) {
  Value value{};
  if (offset <= bytes.size() && bytes.size() - offset >= sizeof value) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

// The zero-terminated text at `offset`.
inline std::string_view text_at(std::string_view bytes, std::uint64_t offset) {
  bytes.remove_prefix(std::min<std::uint64_t>(offset, bytes.size()));
  return bytes.substr(0, bytes.find('\0'));
}

template <typename Value>
void append_value(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace whyslow::symbols
