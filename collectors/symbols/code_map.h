#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/symbols/symbolizer.h"

namespace whyslow::symbols {

// The source of every address in one contiguous piece of a function. Each run samples other addresses of much the same
// functions, so this, and not one address, is what the cache keeps.
struct CodeMap {
  // The function itself comes first, then the calls inlined into it, each after its parent.
  struct Scope {
    std::uint32_t parent = 0;
    std::uint32_t name = 0;  // Offsets into `texts`.
    std::uint32_t file = 0;
    std::uint32_t start_line = 0;
    std::uint32_t call_line = 0;  // In the parent's file.
  };
  // Holds until the next row.
  struct Row {
    std::uint32_t offset = 0;  // From `begin`.
    std::uint32_t scope = 0;
    std::uint32_t line = 0;  // In the scope's file; 0 where unknown.
  };

  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string texts = std::string(1, '\0');
  std::vector<Scope> scopes;  // None where nothing names the code.
  std::vector<Row> rows;
  std::uint32_t merged_name = 0;  // In `texts`, where several functions share this code.

  std::uint32_t add_text(std::string_view text);
  std::string_view text(std::uint32_t offset) const;
  InlineChain chain_at(std::uint64_t address) const;
};

}  // namespace whyslow::symbols
