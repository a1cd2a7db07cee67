#pragma once

#include <absl/container/flat_hash_map.h>

#include "collectors/symbols/code_map.h"
#include "collectors/symbols/declarations.h"
#include "collectors/symbols/symbol_table.h"

namespace whyslow::symbols {

inline constexpr int kDeepestEntry = 1000;

template <typename Visit>
void for_each_range(Dwarf_Die entry, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
    if (begin < end) visit(begin, end);
  }
}

// Joins a function's tree of inlined calls with its rows of the line table.
class CodeMapBuilder {
 public:
  CodeMapBuilder(Declarations& declarations, const SymbolTable& symbols, std::uint64_t begin, std::uint64_t end)
      : declarations_(declarations), symbols_(symbols), map_{begin, end} {}

  void add_function(const Declaration& declaration, std::uint32_t parent = 0, std::uint32_t call_line = 0);
  void add_inlined_calls(Dwarf_Die entry, std::uint32_t scope = 0, int depth = 0);
  // The lines of a discarded function stay in the table, counted from address 0, and libdw sorts them in among the
  // rest. So code below `discarded_end` gets no lines, rather than wrong ones.
  CodeMap finish(Dwarf_Die unit, std::uint64_t discarded_end);

 private:
  struct Piece {
    std::uint32_t begin, end, scope;
  };
  struct Line {
    std::uint32_t offset, file, number;
  };

  std::uint32_t intern(std::string_view text);
  std::vector<Line> read_lines(Dwarf_Die unit);
  std::vector<CodeMap::Row> rows_with_scopes(const std::vector<Line>& lines) const;

  Declarations& declarations_;
  const SymbolTable& symbols_;
  CodeMap map_;
  std::vector<Piece> pieces_;  // Of inlined calls, outer ones first.
  absl::flat_hash_map<std::string, std::uint32_t> text_offsets_{{"", 0}};
};

}  // namespace whyslow::symbols
