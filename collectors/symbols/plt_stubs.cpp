#include "collectors/symbols/symbol_table.h"

namespace whyslow::symbols {
namespace {

// The function behind each slot of the global offset table.
using SlotNames = absl::flat_hash_map<std::uint64_t, std::string_view>;

SlotNames read_slot_names(const ElfFile& binary, const SymbolTable& known) {
  SlotNames names;
  const ElfFile::Section* table = binary.find(".dynsym");
  Elf_Data* symbols = table == nullptr ? nullptr : elf_getdata(table->handle, nullptr);
  for (const ElfFile::Section& section : binary.sections()) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    Elf_Data* relocations = elf_getdata(section.handle, nullptr);
    GElf_Rela relocation;
    for (int number = 0; gelf_getrela(relocations, number, &relocation) != nullptr; ++number) {
      const auto type = GELF_R_TYPE(relocation.r_info);
      const int symbol_number = GELF_R_SYM(relocation.r_info);
      if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        if (const Symbol* chooser = known.function_at(relocation.r_addend)) names[relocation.r_offset] = chooser->text;
      } else if (GElf_Sym symbol;
                 symbol_number != 0 && table != nullptr && gelf_getsym(symbols, symbol_number, &symbol) != nullptr) {
        const char* name = elf_strptr(binary.handle(), table->header.sh_link, symbol.st_name);
        if (name != nullptr) names[relocation.r_offset] = name;
      }
    }
  }
  return names;
}

// "jmp *slot(%rip)", after whatever the linker puts in front of it.
std::uint64_t x86_slot(std::string_view stub, std::uint64_t address) {
  const std::size_t jump = stub.find("\xff\x25");
  return jump == std::string_view::npos ? 0 : address + jump + 6 + value_at<std::int32_t>(stub, jump + 2);
}

// "adrp x16, page" and "ldr x17, [x16, offset]".
std::uint64_t aarch64_slot(std::string_view stub, std::uint64_t address) {
  const auto page = value_at<std::uint32_t>(stub, 0);
  const auto load = value_at<std::uint32_t>(stub, 4);
  if ((page & 0x9f00001f) != 0x90000010) return 0;
  const std::int64_t pages = (static_cast<std::int32_t>(page << 8) >> 13) * 4 + static_cast<int>((page >> 29) & 3);
  return (address & ~0xfffULL) + pages * 4096 + ((load >> 10) & 0xfff) * 8;
}

}  // namespace

std::vector<Symbol> plt_stubs(const ElfFile& binary, const SymbolTable& known) {
  const bool is_x86 = binary.header().e_machine == EM_X86_64;
  if (!is_x86 && binary.header().e_machine != EM_AARCH64) return {};
  const SlotNames names = read_slot_names(binary, known);
  std::vector<Symbol> stubs;
  for (const ElfFile::Section& section : binary.sections()) {
    if (!section.name.starts_with(".plt") && section.name != ".iplt") continue;
    const std::string_view code = binary.bytes_of(section);
    // Not every linker states the size of an entry. Short ones are a jump and two bytes of padding.
    const bool is_short = is_x86 && code.starts_with("\xff\x25") && code.size() >= 8 && code.substr(6, 2) == "\x66\x90";
    const std::size_t size = is_short ? 8 : 16;
    for (std::size_t offset = 0; offset < code.size(); offset += size) {
      const std::uint64_t address = section.header.sh_addr + offset;
      const auto name = names.find((is_x86 ? x86_slot : aarch64_slot)(code.substr(offset, size), address));
      if (name != names.end()) stubs.push_back({address, size, name->second, false, true});
    }
  }
  return stubs;
}

}  // namespace whyslow::symbols
