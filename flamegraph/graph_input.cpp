#include "flamegraph/graph_input.h"

#include <cmath>

#include "collectors/profile/capture.h"

namespace whyslow::flamegraph {

double drawn_value(const Source& source, std::size_t sample, std::size_t type) {
  const double value = source.profile->value(sample, type);
  if (value <= 0 || !std::isfinite(value)) return 0;
  if (source.scale == 1) return value;
  // Memory that is live at one moment does not grow with the number of operations.
  const SampleType& measure = source.profile->types()[type];
  return measure == sample_type::live_at_peak || measure == sample_type::live_at_exit ? value : value * source.scale;
}

}  // namespace whyslow::flamegraph
