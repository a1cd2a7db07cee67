#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {

struct Symbol {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::string_view text;  // As the linker has it. For a PLT stub, the function that it leads to.
  bool is_local = false;
  bool is_stub = false;
  bool is_weak = false;
};

// What a binary names without DWARF. It must not outlive the files.
class SymbolTable {
 public:
  // `fullest` is the file that has its .symtab, if any has.
  SymbolTable(const ElfFile& binary, const ElfFile& fullest);

  // Null unless a symbol covers the address. Among aliases, the one that a programmer would write.
  const Symbol* function_at(std::uint64_t address) const;
  const Symbol* variable_at(std::uint64_t address) const;
  // By address, without aliases.
  const std::vector<Symbol>& functions() const { return functions_; }

  std::string name_of(const Symbol& symbol) const;
  // Where the compiler or linker gave several identical functions this one's address, their merged_name; else empty.
  std::string merged_name_of(const Symbol& function, bool is_system_library) const;
  // "malloc" for "__libc_malloc"; any other name as it is.
  std::string public_name(std::string name) const;

 private:
  void read(const ElfFile& file, const ElfFile::Section& table, std::vector<Symbol>& labels);

  bool is_go_;
  std::vector<Symbol> functions_;
  std::vector<Symbol> aliases_;  // Of functions, by address.
  std::vector<Symbol> variables_;
  absl::flat_hash_map<std::string_view, std::string_view> public_names_;
};

// The stubs through which the binary calls other libraries. `known` names the targets of its own indirect functions.
std::vector<Symbol> plt_stubs(const ElfFile& binary, const SymbolTable& known);

// From the table that the Go runtime keeps even in a stripped binary (Go 1.18 and later).
std::vector<Symbol> go_functions(const ElfFile& binary);

}  // namespace whyslow::symbols
