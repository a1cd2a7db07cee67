#pragma once

#include <bit>

namespace whyslow::stats {

// Whether the base goes first in this round. Each two rounds are an ABBA or a BAAB block, which cancels drift. The
// blocks follow the Thue-Morse sequence, which never repeats, so a periodic neighbour cannot stay on one side.
constexpr bool base_goes_first(unsigned round) { return std::popcount(round) % 2 == 0; }

}  // namespace whyslow::stats
