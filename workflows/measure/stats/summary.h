#pragma once

#include <optional>
#include <span>
#include <vector>

namespace whyslow::stats {

// Each gives 0 for no values.
double mean(std::span<const double> values);
double median(std::span<const double> values);
// An estimate of the standard deviation that outliers do not move, from the median absolute deviation.
double robust_deviation(std::span<const double> values);

// The z for which a standard normal value lies outside [-z, z] with this probability; and the same for Student's t.
double normal_critical(double error_rate);
double student_critical(double error_rate, double degrees_of_freedom);

// The value between two clusters, where the values clearly fall into two.
std::optional<double> mode_boundary(std::span<const double> values);

}  // namespace whyslow::stats
