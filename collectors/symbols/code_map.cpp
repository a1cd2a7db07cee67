#include "collectors/symbols/code_map.h"

#include <algorithm>

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {

std::uint32_t CodeMap::add_text(std::string_view text) {
  const std::uint32_t offset = texts.size();
  texts.append(text).push_back('\0');
  return offset;
}

std::string_view CodeMap::text(std::uint32_t offset) const { return text_at(texts, offset); }

InlineChain CodeMap::chain_at(std::uint64_t address) const {
  if (scopes.empty()) return {};
  const auto next = std::ranges::upper_bound(rows, address - begin, {}, &Row::offset);
  Row place = next == rows.begin() ? Row{} : *std::prev(next);
  InlineChain chain;
  for (;;) {
    const Scope& scope = scopes[place.scope];
    chain.push_back({std::string(text(scope.name)), std::string(text(scope.file)), place.line, scope.start_line});
    if (place.scope == 0) break;
    place = {.scope = scope.parent, .line = scope.call_line};
  }
  std::ranges::reverse(chain);
  chain.front().merged_name = text(merged_name);
  return chain;
}

}  // namespace whyslow::symbols
