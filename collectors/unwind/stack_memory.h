#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string_view>

namespace whyslow::unwind {

// A copy of the top of a thread's stack.
struct StackMemory {
  std::uint64_t start = 0;
  std::string_view bytes;
  // Reads a word outside the copy, where that is possible.
  std::function<std::optional<std::uint64_t>(std::uint64_t address)> read_beyond;

  std::optional<std::uint64_t> read(std::uint64_t address) const {
    std::uint64_t word = 0;
    if (bytes.size() < sizeof word || address - start > bytes.size() - sizeof word) {
      return read_beyond ? read_beyond(address) : std::nullopt;
    }
    std::memcpy(&word, bytes.data() + (address - start), sizeof word);
    return word;
  }
};

}  // namespace whyslow::unwind
