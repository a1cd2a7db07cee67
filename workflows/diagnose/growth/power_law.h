#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/finding.h"

namespace whyslow::growth {

using Points = std::vector<std::array<double, 2>>;  // Size and cost, both positive, by size.

struct PowerLaw {
  Growth::Fit fit;
  double fixed_cost = 0;      // Paid at any size, such as a program's start.
  double exponent_error = 0;  // Its standard error from sampling, where the points come from profiles.

  bool is_known() const { return fit.factor > 0; }
  double at(double size) const;
  // The root mean square of its relative errors.
  double misfit() const;
};

// Not known from fewer than two points. Large sizes count most: they have most samples, and lower terms matter least.
PowerLaw fit_power_law(Points points);
// Adds a fixed cost where that explains the points far better. Only for precise points, since three fit any curve.
PowerLaw fit_with_fixed_cost(const Points& points);

// "linear", "quadratic", "about n^1.5"
std::string order_of(double exponent);

}  // namespace whyslow::growth
