#include "workflows/diagnose/growth/power_law.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace whyslow::growth {
namespace {

// Weighted least squares on the logarithms.
PowerLaw fit_above(Points points, double fixed_cost) {
  PowerLaw law{{std::move(points)}, fixed_cost};
  double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const auto& [size, cost] : law.fit.points) {
    const double weight = std::sqrt(cost - fixed_cost);
    const double log_size = std::log(size);
    const double log_cost = std::log(cost - fixed_cost);
    weights += weight;
    x += weight * log_size;
    y += weight * log_cost;
    xx += weight * log_size * log_size;
    xy += weight * log_size * log_cost;
  }
  if (law.fit.points.size() < 2) return law;
  const double exponent = (weights * xy - x * y) / (weights * xx - x * x);
  const double factor = std::exp((y - exponent * x) / weights);
  if (!std::isfinite(exponent) || !std::isnormal(factor)) return law;
  law.fit.exponent = exponent;
  law.fit.factor = factor;
  return law;
}

}  // namespace

double PowerLaw::at(double size) const { return fixed_cost + fit.factor * std::pow(size, fit.exponent); }

double PowerLaw::misfit() const {
  double sum = 0;
  for (const auto& [size, cost] : fit.points) sum += std::pow(std::log(at(size) / cost), 2);
  return std::sqrt(sum / fit.points.size());
}

PowerLaw fit_power_law(Points points) { return fit_above(std::move(points), 0); }

PowerLaw fit_with_fixed_cost(const Points& points) {
  constexpr double kNoise = 0.03;
  constexpr int kSteps = 50;
  PowerLaw plain = fit_power_law(points);
  const bool has_grown = points.size() >= 3 && points.back()[1] > 2 * points.front()[1];
  if (!plain.is_known() || !has_grown || plain.misfit() < kNoise) return plain;
  const double least_cost = std::ranges::min(points, {}, [](const auto& point) { return point[1]; })[1];
  PowerLaw best = plain;
  for (int step = 1; step < kSteps; ++step) {
    PowerLaw law = fit_above(points, least_cost * step / kSteps);
    if (law.is_known() && law.misfit() < best.misfit()) best = std::move(law);
  }
  return best.misfit() < plain.misfit() / 2 ? std::move(best) : std::move(plain);
}

std::string order_of(double exponent) {
  constexpr double kTolerance = 0.3;
  constexpr std::array kOrders{"constant", "linear", "quadratic", "cubic"};
  const double whole = std::round(exponent);
  if (whole >= 0 && whole < kOrders.size() && std::abs(exponent - whole) <= kTolerance) {
    return kOrders[static_cast<std::size_t>(whole)];
  }
  return fmt::format("about n^{:.1f}", exponent);
}

}  // namespace whyslow::growth
