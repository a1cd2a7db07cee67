#include "collectors/symbols/declarations.h"

#include <dwarf.h>

#include <algorithm>

#include "collectors/symbols/names.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::symbols {
namespace {

constexpr int kDeepestDeclaration = 32;  // Damaged entries may refer to each other in a circle.

// The entry that lies inside the function's class or namespace.
Dwarf_Die first_declaration(Dwarf_Die entry) {
  for (int step = 0; step < kDeepestDeclaration; ++step) {
    auto earlier = referenced_entry(entry, DW_AT_abstract_origin);
    if (!earlier) earlier = referenced_entry(entry, DW_AT_specification);
    if (!earlier) break;
    entry = *earlier;
  }
  return entry;
}

std::string_view linkage_name(Dwarf_Die entry) {
  const std::string_view name = text_attribute(entry, DW_AT_linkage_name);
  return name.empty() ? text_attribute(entry, DW_AT_MIPS_linkage_name) : name;
}

// Empty where there is none, or the compiler is newer than the demangler.
std::string demangled_linkage_name(Dwarf_Die entry) {
  std::string name = function_name(linkage_name(entry));
  return is_mangled(name) ? "" : name;
}

bool is_class_tag(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool is_in_cpp_unit(Dwarf_Die entry) {
  Dwarf_Die unit;
  const int language = dwarf_srclang(dwarf_diecu(&entry, &unit, nullptr, nullptr));
  return language != DW_LANG_Go && language != DW_LANG_Rust && language != DW_LANG_C89 && language != DW_LANG_C &&
         language != DW_LANG_C99 && language != DW_LANG_C11 && language != DW_LANG_Mips_Assembler;
}

}  // namespace

std::optional<Dwarf_Die> referenced_entry(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&entry, attribute, &value), &target) == nullptr) return std::nullopt;
  return target;
}

std::uint64_t number_attribute(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &value), &number) == 0 ? number : 0;
}

std::string_view text_attribute(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute value;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &value));
  return text == nullptr ? "" : text;
}

const Declaration& Declarations::of(Dwarf_Die function) {
  function = referenced_entry(function, DW_AT_abstract_origin).value_or(function);
  const auto [known, is_new] = declarations_.try_emplace(function.addr);
  Declaration& declaration = known->second;
  if (!is_new) return declaration;

  declaration.from_linkage_name = !linkage_name(function).empty();
  declaration.name = demangled_linkage_name(function);
  if (declaration.name.empty()) {
    // gcc gives no linkage name to a function that other units cannot call.
    declaration.name = is_in_cpp_unit(first_declaration(function)) ? simplified_name(qualified_name(function, 0))
                                                                   : std::string(text_attribute(function, DW_AT_name));
  }
  // The body of a lambda has no place of its own in gcc's output, but its class has.
  if (number_attribute(function, DW_AT_decl_line) == 0 && is_in_cpp_unit(function)) {
    function = parent_of(first_declaration(function)).value_or(function);
  }
  declaration.file = file_of(function, DW_AT_decl_file);
  declaration.line = number_attribute(function, DW_AT_decl_line);
  return declaration;
}

std::string_view Declarations::file_of(Dwarf_Die entry, unsigned attribute) {
  // Not dwarf_decl_file: it refuses file 0, which DWARF 5 allows and clang uses.
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &value), &number) != 0) return {};
  Dwarf_Half version = 0;
  std::uint8_t type = 0;
  Dwarf_Die unit;
  Dwarf_Die skeleton;
  if (dwarf_cu_info(value.cu, &version, &type, &unit, &skeleton, nullptr, nullptr, nullptr) != 0) return {};
  if (type == DW_UT_split_compile) unit = skeleton;
  Dwarf_Files* files = nullptr;
  if ((number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return path_in(unit, dwarf_filesrc(files, number, nullptr, nullptr));
}

std::string_view Declarations::path_in(Dwarf_Die unit, const char* path) {
  if (path == nullptr) return {};
  const auto [known, is_new] = paths_.try_emplace(path);
  if (is_new) {
    const fs::path folder = text_attribute(unit, DW_AT_comp_dir);
    known->second = (folder.is_absolute() ? folder / path : fs::path(path)).lexically_normal();
  }
  return known->second;
}

// DWARF has no link to the parent, but children lie in order, so it can be found from above.
std::optional<Dwarf_Die> Declarations::parent_of(Dwarf_Die entry) {
  Dwarf_Die parent;
  if (dwarf_diecu(&entry, &parent, nullptr, nullptr) == nullptr) return std::nullopt;
  for (;;) {
    const auto [known, is_new] = children_.try_emplace(parent.addr);
    std::vector<Dwarf_Die>& children = known->second;
    if (is_new) for_each_child(parent, [&](Dwarf_Die child) { children.push_back(child); });
    const auto next = std::ranges::upper_bound(children, entry.addr, {}, &Dwarf_Die::addr);
    if (next == children.begin()) return std::nullopt;
    if (std::prev(next)->addr == entry.addr) return parent;
    parent = *std::prev(next);
  }
}

std::string Declarations::qualified_name(Dwarf_Die entry, int depth) {
  const int tag = dwarf_tag(&entry);
  const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
  if (std::string name = is_function ? demangled_linkage_name(entry) : ""; !name.empty()) return name;
  entry = first_declaration(entry);
  // With type units, the class around a declaration is only a reference to its description.
  std::string name(text_attribute(referenced_entry(entry, DW_AT_signature).value_or(entry), DW_AT_name));
  if (name.empty() && is_class_tag(tag)) name = closure_name(entry);
  if (is_function) name = with_default_arguments(entry, std::move(name), depth);

  auto parent = depth < kDeepestDeclaration ? parent_of(entry) : std::nullopt;
  if (!parent) return name;
  const int parent_tag = dwarf_tag(&*parent);
  if (parent_tag == DW_TAG_compile_unit || parent_tag == DW_TAG_partial_unit || parent_tag == DW_TAG_type_unit) {
    return name;
  }
  const bool is_extern_c = is_function && parent_tag == DW_TAG_namespace && linkage_name(entry).empty() &&
                           dwarf_hasattr(&entry, DW_AT_external) != 0 && !contains(name, "<") &&
                           !name.starts_with("operator");
  const std::string outer = is_extern_c ? "" : qualified_name(*parent, depth + 1);
  return outer.empty() || name.empty() ? outer + name : outer + "::" + name;
}

// Outside a function, a lambda's symbol is named after the variable that it initialises.
std::string Declarations::closure_name(Dwarf_Die closure) {
  std::string name(kLambda);
  auto parent = parent_of(closure);
  if (!parent || (dwarf_tag(&*parent) != DW_TAG_compile_unit && dwarf_tag(&*parent) != DW_TAG_namespace)) return name;
  for (Dwarf_Die sibling : children_[parent->addr]) {
    if (dwarf_tag(&sibling) != DW_TAG_variable) continue;
    auto type = referenced_entry(sibling, DW_AT_type);
    if (type && dwarf_peel_type(&*type, &*type) == 0 && type->addr == closure.addr) {
      return std::string(text_attribute(sibling, DW_AT_name)) + "::" + name;
    }
  }
  return name;
}

// gcc leaves default template arguments out of a function's name, and its symbol has them.
std::string Declarations::with_default_arguments(Dwarf_Die function, std::string name, int depth) {
  if (!name.ends_with('>') || name.starts_with("operator") || depth >= kDeepestDeclaration) return name;
  std::ptrdiff_t written = name.ends_with("<>") ? 0 : std::ranges::count(name, ',') + 1;
  name.pop_back();
  for_each_child(function, [&](Dwarf_Die parameter) {
    const int tag = dwarf_tag(&parameter);
    if ((tag != DW_TAG_template_type_parameter && tag != DW_TAG_template_value_parameter) || written-- > 0) return;
    const auto type = referenced_entry(parameter, DW_AT_type);
    std::string argument = type ? qualified_name(*type, depth + 1) : "void";
    if (tag == DW_TAG_template_value_parameter) {
      const auto value = static_cast<std::int64_t>(number_attribute(parameter, DW_AT_const_value));
      argument = argument != "bool" ? std::to_string(value) : value != 0 ? "true" : "false";
    }
    name += ", " + argument;
  });
  return name + '>';
}

}  // namespace whyslow::symbols
