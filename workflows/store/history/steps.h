#pragma once

#include <span>
#include <vector>

// Change points of a series of scores, one for each revision.
namespace whyslow::history {

struct Step {
  std::size_t at = 0;        // The first point of the new level.
  std::size_t earliest = 0;  // The points that could be the first, given the noise.
  std::size_t latest = 0;
  double before = 0;  // The medians of the two levels.
  double after = 0;
  bool confirmed = true;  // Otherwise only the last one or two points show it, and they may be outliers.
};

// Steps larger than `threshold`, a fraction, in order. Outliers, flips between modes and steady drift are no steps.
std::vector<Step> find_steps(std::span<const double> scores, double threshold);

}  // namespace whyslow::history
