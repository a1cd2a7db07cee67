#include "collectors/symbols/debug_info.h"

#include <absl/container/flat_hash_set.h>
#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

#include "collectors/symbols/code_map_builder.h"
#include "support/text.h"

namespace whyslow::symbols {
namespace {

template <typename Range>
const Range* range_at(const std::vector<Range>& sorted, std::uint64_t address) {
  constexpr int kMostOverlapping = 8;
  auto range = std::ranges::upper_bound(sorted, address, {}, &Range::begin);
  for (int step = 0; step < kMostOverlapping && range != sorted.begin(); ++step) {
    if (--range; address < range->end) return &*range;
  }
  return nullptr;
}

template <typename Range>
void sort_ranges(std::vector<Range>& ranges) {
  std::ranges::stable_sort(ranges, {}, &Range::begin);
}

// Calls lie in the blocks and inlined calls of their function. Before DWARF 5, gcc has its own tag for them.
std::optional<Dwarf_Die> callee_in(Dwarf_Die scope, std::uint64_t return_address, int depth) {
  std::optional<Dwarf_Die> callee;
  if (depth > kDeepestEntry) return callee;
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (callee) return;
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
      callee = callee_in(child, return_address, depth + 1);
    if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) return;
    const bool is_standard = tag == DW_TAG_call_site;
    Dwarf_Attribute value;
    Dwarf_Addr address = 0;
    dwarf_formaddr(dwarf_attr(&child, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc, &value), &address);
    if (address == return_address)
      callee = referenced_entry(child, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin);
  });
  return callee;
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file, const fs::path& home, std::uint64_t lowest_address)
    : dwarf_(file.open_dwarf(home)), home_(home), lowest_address_(lowest_address) {
  const ElfFile::Section* link = file.find(".gnu_debugaltlink");
  Dwarf_Off second_unit = 0;
  if (!dwarf_ || dwarf_nextcu(dwarf_.get(), 0, &second_unit, nullptr, nullptr, nullptr, nullptr) != 0) {
    shortfall_ = "its debug information is damaged, or compressed in an unknown way. Build it again with plain -g";
  } else if (link != nullptr && dwarf_getalt(dwarf_.get()) == nullptr) {
    shortfall_ = fmt::format(
        "dwz moved part of its debug information to {}, which is missing or unreadable. Put that "
        "file back, or build without dwz -m",
        text_at(file.bytes_of(*link), 0));
  } else if (file.find(".debug_sup") != nullptr && dwarf_getalt(dwarf_.get()) == nullptr) {
    shortfall_ = "elfutils cannot read the supplementary file of its debug information. Run dwz without --dwarf-5";
  }
  if (!shortfall_.empty()) dwarf_.reset();  // Names would come out with parts missing.
  Dwarf_Aranges* listed = nullptr;
  std::size_t count = 0;
  if (!dwarf_ || dwarf_getaranges(dwarf_.get(), &listed, &count) != 0) return;
  for (std::size_t number = 0; number < count; ++number) {
    Dwarf_Addr begin = 0;
    Dwarf_Word size = 0;
    Dwarf_Off unit = 0;
    dwarf_getarangeinfo(dwarf_onearange(listed, number), &begin, &size, &unit);
    if (begin >= lowest_address_ && size > 0) unit_ranges_.push_back({begin, begin + size, unit});
  }
  sort_ranges(unit_ranges_);
}

// clang and Go write no .debug_aranges, and their units may be linked with gcc's.
void DebugInfo::index_unlisted_units() {
  indexed_all_units_ = true;
  absl::flat_hash_set<Dwarf_Off> listed;
  for (const auto& range : unit_ranges_) listed.insert(range.owner);
  Dwarf_Die root;
  std::uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &root, nullptr) == 0;) {
    if ((type != DW_UT_compile && type != DW_UT_skeleton) || listed.contains(dwarf_dieoffset(&root))) continue;
    for_each_range(root, [&](std::uint64_t begin, std::uint64_t end) {
      if (begin >= lowest_address_) unit_ranges_.push_back({begin, end, dwarf_dieoffset(&root)});
    });
  }
  sort_ranges(unit_ranges_);
}

void DebugInfo::note_missing_split_unit(Dwarf_Die skeleton) {
  if (!shortfall_.empty()) return;
  const fs::path package = home_.string() + ".dwp";
  std::string_view name = text_attribute(skeleton, DW_AT_dwo_name);
  if (name.empty()) name = text_attribute(skeleton, DW_AT_GNU_dwo_name);
  std::error_code ignored;
  shortfall_ = fs::exists(package, ignored) ? fmt::format("{} could not be read, which takes elfutils 0.191 or later",
                                                          package.filename().string())
                                            : fmt::format("{} is missing, unreadable or from another build", name);
  shortfall_ += ". Keep the .dwo files where the compiler wrote them, or build without -gsplit-dwarf";
}

DebugInfo::Unit* DebugInfo::unit_at(std::uint64_t address) {
  if (!dwarf_) return nullptr;
  if (range_at(unit_ranges_, address) == nullptr && !indexed_all_units_) index_unlisted_units();
  const auto* range = range_at(unit_ranges_, address);
  if (range == nullptr) return nullptr;
  if (const auto known = units_.find(range->owner); known != units_.end()) return &known->second;

  Dwarf_Die root;
  Dwarf_Die split{};
  std::uint8_t type = 0;
  if (dwarf_offdie(dwarf_.get(), range->owner, &root) == nullptr ||
      dwarf_cu_info(root.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) != 0) {
    return nullptr;
  }
  if (type == DW_UT_skeleton && split.cu == nullptr) note_missing_split_unit(root);
  return &(units_[range->owner] = {root, type == DW_UT_skeleton && split.cu != nullptr ? split : root});
}

void DebugInfo::index_functions(Unit& unit, Dwarf_Die parent, int depth) {
  if (depth > kDeepestEntry) return;
  for_each_child(parent, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) {
      for_each_range(child, [&](std::uint64_t begin, std::uint64_t end) {
        if (begin >= lowest_address_) return unit.functions.push_back({begin, end, child});
        unit.discarded_end = std::max(unit.discarded_end, end);
      });
    }
    if (tag == DW_TAG_namespace || tag == DW_TAG_module || (unit.searched_deeply && tag != DW_TAG_inlined_subroutine)) {
      index_functions(unit, child, depth + 1);
    }
  });
}

// Most functions lie at the top or in a namespace. Classes and bodies, the bulk of a unit, are read only for the rest.
const DebugInfo::Range<Dwarf_Die>* DebugInfo::function_at(Unit& unit, std::uint64_t address) {
  const auto index = [&] {
    unit.functions.clear();
    index_functions(unit, unit.content, 0);
    sort_ranges(unit.functions);
  };
  if (unit.functions.empty() && !unit.searched_deeply) index();
  if (range_at(unit.functions, address) == nullptr && !std::exchange(unit.searched_deeply, true)) index();
  return range_at(unit.functions, address);
}

std::optional<CodeMap> DebugInfo::map_at(std::uint64_t address, const SymbolTable& symbols) {
  Unit* unit = unit_at(address);
  if (unit == nullptr) return std::nullopt;
  const Symbol* symbol = symbols.function_at(address);
  const auto* function = function_at(*unit, address);
  if (function == nullptr) {
    if (symbol == nullptr) return std::nullopt;
    CodeMapBuilder builder(declarations_, symbols, symbol->address, symbol->address + symbol->size);
    builder.add_function({.name = symbols.name_of(*symbol)});
    return builder.finish(unit->root, unit->discarded_end);
  }

  Declaration declaration = declarations_.of(function->owner);
  // Debug information of line tables only has neither classes nor namespaces.
  const bool is_bare = !declaration.from_linkage_name && !contains(declaration.name, "::");
  if (symbol != nullptr && (declaration.name.empty() || (is_bare && symbol->text.starts_with("_Z")))) {
    declaration.name = symbols.name_of(*symbol);
  }
  if (declaration.name.empty()) return std::nullopt;
  CodeMapBuilder builder(declarations_, symbols, function->begin, function->end);
  builder.add_function(declaration);
  builder.add_inlined_calls(function->owner);
  return builder.finish(unit->root, unit->discarded_end);
}

const Declaration* DebugInfo::function_called_before(std::uint64_t return_address) {
  Unit* unit = unit_at(return_address - 1);
  const auto* caller = unit == nullptr ? nullptr : function_at(*unit, return_address - 1);
  const auto callee = caller == nullptr ? std::nullopt : callee_in(caller->owner, return_address, 0);
  return callee ? &declarations_.of(*callee) : nullptr;
}

std::string DebugInfo::producer_at(std::uint64_t address) {
  const Unit* unit = unit_at(address);
  return unit == nullptr ? "" : std::string(text_attribute(unit->content, DW_AT_producer));
}

}  // namespace whyslow::symbols
