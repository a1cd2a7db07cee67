#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workflows/build/changes/programs.h"
#include "workflows/measure/measure.h"

// Code that is the same on both sides, at another address.
namespace whyslow::diagnose {

inline constexpr double kMostLayoutFactor = 2.2;  // A loop of one cycle takes two where it straddles a boundary.

// How far `code` must move to lie as `before` does. Empty unless their instructions are the same.
std::optional<std::uint64_t> shift_of_same_code(const std::vector<changes::CodePiece>& before,
                                                const std::vector<changes::CodePiece>& code);

// By index into Measurement::cases, the costliest function that moved.
using MovedCode = std::map<std::size_t, std::string>;

// The changed cases in which moved code takes enough time to explain half of the change. It profiles each side once.
MovedCode find_moved_code(const Measurement& measurement);

}  // namespace whyslow::diagnose
