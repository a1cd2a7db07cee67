#pragma once

#include <elfutils/libdw.h>

#include <array>
#include <optional>
#include <vector>

#include "collectors/symbols/elf_file.h"
#include "collectors/symbols/symbol_table.h"
#include "collectors/unwind/rule.h"

namespace whyslow::unwind {

// An ELF file as the loader sees it: its segments, and its call frame information. Addresses are its virtual ones.
class Image {
 public:
  // `path` serves to find a separate debug file.
  Image(symbols::ElfFile file, fs::path path);

  int descriptor() const { return file_.descriptor(); }
  // Nothing may be read once it is true.
  bool was_overwritten() const { return version() != version_; }
  const std::vector<GElf_Phdr>& loaded() const { return loaded_; }

  Rule parse_rule(std::uint64_t address);
  std::optional<std::uint64_t> start_of_function_at(std::uint64_t address) const;

  template <typename Value>
  std::optional<Value> read(std::uint64_t address) const {
    for (const GElf_Phdr& segment : loaded_) {
      if (address - segment.p_vaddr >= segment.p_filesz) continue;
      return symbols::value_at<Value>(file_.image(), address - segment.p_vaddr + segment.p_offset);
    }
    return std::nullopt;
  }

 private:
  struct Closer {
    void operator()(Dwarf_CFI* frames) const { dwarf_cfi_end(frames); }
  };
  std::array<std::int64_t, 3> version() const;
  symbols::DwarfHandle open_debug_frame();
  bool starts_go_stack(std::uint64_t address);

  symbols::ElfFile file_;
  fs::path path_;
  std::array<std::int64_t, 3> version_;  // The file's size and time.
  std::vector<GElf_Phdr> loaded_, frame_index_;
  // Opened at the first use: most mapped libraries are never on a stack.
  std::optional<std::unique_ptr<Dwarf_CFI, Closer>> eh_frame_;
  std::optional<symbols::ElfFile> debug_file_;
  std::optional<symbols::DwarfHandle> debug_frame_;
  std::optional<std::vector<symbols::Symbol>> go_entries_;
};

}  // namespace whyslow::unwind
