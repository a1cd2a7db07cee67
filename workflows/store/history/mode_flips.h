#pragma once

#include <optional>
#include <span>
#include <vector>

namespace whyslow::history {

// Of a series that flips between two modes a fixed ratio apart, as on two kinds of runner.
struct Flips {
  double ratio = 1;           // Of the rarer mode to the usual one.
  std::vector<bool> is_rare;  // For each score.
};

// Empty where the scores show no such modes. The level of both may step anywhere.
std::optional<Flips> find_flips(std::span<const double> scores);

}  // namespace whyslow::history
