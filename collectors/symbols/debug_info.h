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
  // `file` must outlive this. Code below `lowest_address` is what the linker discarded.
  DebugInfo(const ElfFile& file, std::uint64_t lowest_address);

  // Empty where no unit covers the address.
  std::optional<CodeMap> map_at(std::uint64_t address, const SymbolTable& symbols);
  // The compiler of the code at the address, with its flags where it recorded them.
  std::string producer_at(std::uint64_t address);
  // Whether a .dwo file was not found. Answers may be better another time.
  bool lacks_split_unit() const { return lacks_split_unit_; }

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
    bool searched_deeply = false;
  };
  struct Closer {
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };

  Unit* unit_at(std::uint64_t address);
  void index_unlisted_units();
  const Range<Dwarf_Die>* function_at(Unit& unit, std::uint64_t address);
  void index_functions(Unit& unit, Dwarf_Die parent, int depth);

  std::unique_ptr<Dwarf, Closer> dwarf_;
  std::uint64_t lowest_address_;
  std::vector<Range<Dwarf_Off>> unit_ranges_;
  bool indexed_all_units_ = false;
  bool lacks_split_unit_ = false;
  absl::node_hash_map<Dwarf_Off, Unit> units_;
  Declarations declarations_;
};

}  // namespace whyslow::symbols
