#include "collectors/symbols/symbol_table.h"

#include <algorithm>
#include <tuple>

#include "collectors/symbols/names.h"
#include "support/text.h"

namespace whyslow::symbols {
namespace {

std::string_view without_version(std::string_view symbol) { return symbol.substr(0, symbol.find('@')); }

// The public name has the fewest underscores in front, and is the shortest: "free", not "cfree" or "__libc_free".
auto alias_rank(const Symbol& symbol) {
  const std::string_view name = without_version(symbol.text);
  const std::size_t underscores = is_mangled(name) ? 0 : name.find_first_not_of('_');
  return std::tuple(symbol.size == 0, underscores, symbol.is_local, name.size(), name);
}

// The ways in which C gives one function a further name. In C++ and Rust, such names demangle alike.
bool is_further_name(const Symbol& symbol) {
  return !is_mangled(symbol.text) && (symbol.is_weak || symbol.text.starts_with('_') || contains(symbol.text, "@"));
}

void sort_symbols(std::vector<Symbol>& symbols) {
  std::ranges::sort(symbols, [](const Symbol& a, const Symbol& b) {
    return a.address != b.address ? a.address < b.address : alias_rank(a) < alias_rank(b);
  });
}

void drop_aliases(std::vector<Symbol>& sorted) {
  const auto same_address = [](const Symbol& a, const Symbol& b) { return a.address == b.address; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), same_address), sorted.end());
}

const Symbol* covering_symbol(const std::vector<Symbol>& sorted, std::uint64_t address) {
  constexpr int kMostNested = 8;  // Assembly code has entry points inside functions.
  auto symbol = std::ranges::upper_bound(sorted, address, {}, &Symbol::address);
  for (int step = 0; step < kMostNested && symbol != sorted.begin(); ++step) {
    --symbol;
    if (address - symbol->address < symbol->size) return &*symbol;
  }
  return nullptr;
}

// Assembly code often states no size. Where no symbol was stripped, such a function reaches to the next.
void give_sizes(std::vector<Symbol>& sorted, const ElfFile& binary) {
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const ElfFile::Section* section = sorted[at].size == 0 ? binary.section_at(sorted[at].address) : nullptr;
    if (section == nullptr) continue;
    const bool has_next = at + 1 < sorted.size() && section->holds(sorted[at + 1].address);
    const std::uint64_t end = has_next ? sorted[at + 1].address : section->header.sh_addr + section->header.sh_size;
    sorted[at].size = end - sorted[at].address;
  }
}

// Assembly code often states no type either. A name with a dot or a dollar sign only marks a place in a function.
bool labels_code(const ElfFile& file, const Symbol& symbol) {
  if (symbol.text.find_first_of(".$") != std::string_view::npos) return false;
  const ElfFile::Section* section = file.section_at(symbol.address);
  return section != nullptr && (section->header.sh_flags & SHF_EXECINSTR) != 0;
}

void merge_into(std::vector<Symbol>& sorted, std::vector<Symbol> preferred) {
  sort_symbols(preferred);
  const auto middle = sorted.insert(sorted.begin(), preferred.begin(), preferred.end()) + std::ssize(preferred);
  std::ranges::inplace_merge(sorted, middle, {}, &Symbol::address);
  drop_aliases(sorted);
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& binary, const ElfFile& fullest) : is_go_(binary.is_go()) {
  std::vector<Symbol> labels;
  if (const auto* table = fullest.find(".symtab")) {
    read(fullest, *table, labels);
  } else {
    functions_ = go_functions(binary);
  }
  const bool has_statics = std::ranges::any_of(functions_, &Symbol::is_local);
  // MiniDebugInfo leaves out what .dynsym has.
  const bool has_all = has_statics && (&fullest == &binary || fullest.has_dwarf());
  if (const auto* table = binary.find(".dynsym"); table != nullptr && !has_all) read(binary, *table, labels);

  sort_symbols(functions_);
  for (std::size_t first = 0, at = 1; at < functions_.size(); ++at) {
    const Symbol& alias = functions_[at];
    if (alias.address != functions_[first].address) {
      first = at;
      continue;
    }
    aliases_.push_back(alias);
    if (alias.text.starts_with('_') && !is_mangled(alias.text))
      public_names_.emplace(without_version(alias.text), functions_[first].text);
  }
  drop_aliases(functions_);
  std::erase_if(labels, [&](const Symbol& label) { return function_at(label.address) != nullptr; });
  merge_into(functions_, std::move(labels));
  if (has_statics) give_sizes(functions_, binary);
  merge_into(functions_, plt_stubs(binary, *this));
  sort_symbols(variables_);
  drop_aliases(variables_);
}

void SymbolTable::read(const ElfFile& file, const ElfFile::Section& table, std::vector<Symbol>& labels) {
  Elf_Data* data = elf_getdata(table.handle, nullptr);
  GElf_Sym entry;
  for (int number = 0; gelf_getsym(data, number, &entry) != nullptr; ++number) {
    const int type = GELF_ST_TYPE(entry.st_info);
    const char* name = elf_strptr(file.handle(), table.header.sh_link, entry.st_name);
    if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS || name == nullptr || *name == '\0') continue;
    const int binding = GELF_ST_BIND(entry.st_info);
    const Symbol symbol{entry.st_value, entry.st_size, name, binding == STB_LOCAL, false, binding == STB_WEAK};
    if (type == STT_FUNC || type == STT_GNU_IFUNC) functions_.push_back(symbol);
    if (type == STT_OBJECT) variables_.push_back(symbol);
    if (type == STT_NOTYPE && labels_code(file, symbol)) labels.push_back(symbol);
  }
}

const Symbol* SymbolTable::function_at(std::uint64_t address) const { return covering_symbol(functions_, address); }

const Symbol* SymbolTable::variable_at(std::uint64_t address) const { return covering_symbol(variables_, address); }

std::string SymbolTable::name_of(const Symbol& symbol) const {
  if (symbol.is_stub) return function_name(symbol.text) + "@plt";
  // A dot in Go's "main.cold" starts no clone suffix.
  if (is_go_ && !is_mangled(symbol.text)) return replace_all(std::string(symbol.text), ".abi0", "");
  return public_name(function_name(symbol.text));
}

std::string SymbolTable::merged_name_of(const Symbol& function, bool is_system_library) const {
  std::vector<Symbol> symbols(std::ranges::lower_bound(aliases_, function.address, {}, &Symbol::address),
                              std::ranges::upper_bound(aliases_, function.address, {}, &Symbol::address));
  if (symbols.empty()) return {};
  symbols.push_back(function);
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols) {
    // The C library and the allocators export one function under several plain names.
    if (is_system_library && !is_mangled(symbol.text)) return {};
    if (symbol.size == function.size && !is_further_name(symbol)) names.push_back(name_of(symbol));
  }
  const bool are_one = std::ranges::adjacent_find(names, std::not_equal_to()) == names.end();
  return are_one ? "" : merged_name(std::move(names));
}

std::string SymbolTable::public_name(std::string name) const {
  constexpr std::string_view kInternalPrefix = "__GI_";  // glibc's mark on calls within itself.
  if (const auto found = public_names_.find(name); found != public_names_.end()) name = function_name(found->second);
  return name.starts_with(kInternalPrefix) ? name.substr(kInternalPrefix.size()) : name;
}

}  // namespace whyslow::symbols
