#pragma once

#include <cstdint>

namespace whyslow::stats {

// Whether the base goes first in this round. Two rounds make an ABBA or a BAAB block, which cancels drift. Each pair of
// blocks has one of each, in an irregular order, so that a periodic neighbour cannot stay on one side.
constexpr bool base_goes_first(unsigned round) {
  constexpr std::uint64_t kIrregularBits = 0x9e3779b97f4a7c14;
  return ((round ^ round >> 1 ^ kIrregularBits >> (round / 4 % 64)) & 1) == 0;
}

}  // namespace whyslow::stats
