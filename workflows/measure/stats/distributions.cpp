#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

// By default Boost computes in long double, and fills its tables when the program starts.
using PlainDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double normal_critical(double error_rate) {
  return -quantile(boost::math::normal_distribution<double, PlainDoubles>(), error_rate / 2);
}

double student_critical(double error_rate, double degrees_of_freedom) {
  return -quantile(boost::math::students_t_distribution<double, PlainDoubles>(degrees_of_freedom), error_rate / 2);
}

}  // namespace whyslow::stats
