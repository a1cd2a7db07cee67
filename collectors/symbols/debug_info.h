#pragma once

#include <absl/container/node_hash_map.h>
#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/symbols/code_map.h"
#include "collectors/symbols/declarations.h"
#include "collectors/symbols/elf_file.h"
#include "collectors/symbols/symbol_table.h"

namespace whyslow::symbols {

// The DWARF of one binary. A compilation unit is read when an address in it is first asked for.
class DebugInfo {
 public:
  // `file` must outlive this. `home` is where it lies, or the file that it is a copy of. Code below `lowest_address` is
  // what the linker discarded.
  DebugInfo(const ElfFile& file, const fs::path& home, std::uint64_t lowest_address);

  // Empty where no unit covers the address.
  std::optional<CodeMap> map_at(std::uint64_t address, const SymbolTable& symbols);
  // Null where the compiler did not describe that call.
  const Declaration* function_called_before(std::uint64_t return_address);
  // The compiler of the code at the address, with its flags where it recorded them.
  std::string producer_at(std::uint64_t address);
  // What could not be read so far, and what to do. Unless it is empty, answers may be better another time.
  const std::string& shortfall() const { return shortfall_; }

 private:
  template <typename Owner>
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Owner owner;
  };
  struct Unit {
    Dwarf_Die root{};     // Has the line table.
    Dwarf_Die content{};  // Has the functions. It differs from `root` with split DWARF.
    std::vector<Range<Dwarf_Die>> functions;
    std::uint64_t discarded_end = 0;  // Where the longest function would end that the linker discarded.
    bool searched_deeply = false;
  };

  Unit* unit_at(std::uint64_t address);
  void index_unlisted_units();
  void note_missing_split_unit(Dwarf_Die skeleton);
  const Range<Dwarf_Die>* function_at(Unit& unit, std::uint64_t address);
  void index_functions(Unit& unit, Dwarf_Die parent, int depth);

  DwarfHandle dwarf_;
  fs::path home_;
  std::uint64_t lowest_address_;
  std::vector<Range<Dwarf_Off>> unit_ranges_;
  bool indexed_all_units_ = false;
  std::string shortfall_;
  absl::node_hash_map<Dwarf_Off, Unit> units_;
  Declarations declarations_;
};

}  // namespace whyslow::symbols
