#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace whyslow {

// The two revisions of a comparison. Not an enum class, since it is mostly an index.
enum Side : std::size_t { kBase, kHead };
inline constexpr std::array kSides{kBase, kHead};

template <typename Value>
using BothSides = std::array<Value, 2>;

constexpr std::string_view name_of(Side side) { return side == kBase ? "base" : "head"; }

}  // namespace whyslow
