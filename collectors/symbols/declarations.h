#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace whyslow::symbols {

struct Declaration {
  std::string name;
  std::string_view file;
  std::uint32_t line = 0;
  bool from_linkage_name = false;
};

// Says which function of the source a DWARF entry stands for.
class Declarations {
 public:
  // For a subprogram or an inlined call.
  const Declaration& of(Dwarf_Die function);
  // The file that an attribute such as DW_AT_call_file names; empty when there is none.
  std::string_view file_of(Dwarf_Die entry, unsigned attribute);
  // The normal form of a path in the unit's line table. Equal paths give the same view.
  std::string_view path_in(Dwarf_Die unit, const char* path);

 private:
  std::optional<Dwarf_Die> parent_of(Dwarf_Die entry);
  std::string qualified_name(Dwarf_Die entry, int depth);
  std::string closure_name(Dwarf_Die closure);
  std::string with_default_arguments(Dwarf_Die function, std::string name, int depth);

  // Entries are known by their address in memory, which is unique across split and shared debug files.
  absl::node_hash_map<const void*, Declaration> declarations_;
  absl::flat_hash_map<const void*, std::vector<Dwarf_Die>> children_;
  absl::node_hash_map<const char*, std::string> paths_;
};

std::optional<Dwarf_Die> referenced_entry(Dwarf_Die entry, unsigned attribute);
// 0 where neither the entry nor its origin has the attribute.
std::uint64_t number_attribute(Dwarf_Die entry, unsigned attribute);
std::string_view text_attribute(Dwarf_Die entry, unsigned attribute);

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

}  // namespace whyslow::symbols
