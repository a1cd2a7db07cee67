#include "collectors/symbols/symbol_table.h"

namespace whyslow::symbols {
namespace {

// pcHeader and functab of the Go runtime's symtab.go, for 64-bit programs.
struct GoHeader {
  std::uint32_t magic;
  std::uint8_t padding[3];
  std::uint8_t pointer_size;
  std::uint64_t function_count, file_count, text_start;
  std::uint64_t names_offset, units_offset, files_offset, values_offset, functions_offset;
};

struct GoFunctionEntry {
  std::uint32_t code_offset;
  std::uint32_t details_offset;
};

}  // namespace

std::vector<Symbol> go_functions(const ElfFile& binary) {
  const ElfFile::Section* section = binary.find(".gopclntab");
  if (section == nullptr) section = binary.find(".data.rel.ro.gopclntab");
  const ElfFile::Section* text = binary.find(".text");
  if (section == nullptr || text == nullptr) return {};
  const std::string_view table = binary.bytes_of(*section);
  const auto header = value_at<GoHeader>(table, 0);
  if ((header.magic != 0xfffffff0 && header.magic != 0xfffffff1) || header.pointer_size != 8 ||
      header.function_count > table.size() / sizeof(GoFunctionEntry)) {
    return {};
  }
  const std::uint64_t start = header.text_start != 0 ? header.text_start : text->header.sh_addr;
  const auto entry = [&](std::uint64_t number) {
    return value_at<GoFunctionEntry>(table, header.functions_offset + number * sizeof(GoFunctionEntry));
  };
  std::vector<Symbol> functions;
  for (std::uint64_t number = 0; number < header.function_count; ++number) {
    const GoFunctionEntry function = entry(number);
    const auto name = value_at<std::uint32_t>(table, header.functions_offset + function.details_offset + 4);
    functions.push_back({start + function.code_offset, entry(number + 1).code_offset - function.code_offset,
                         text_at(table, header.names_offset + name)});
  }
  return functions;
}

}  // namespace whyslow::symbols
