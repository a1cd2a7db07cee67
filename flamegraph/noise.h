#pragma once

#include "flamegraph/graph_input.h"

namespace whyslow::flamegraph {

// How far a cost of one profile may be off by chance. As a function of the cost alone, it holds for any frame of any
// view: margin² = linear × cost + quadratic × cost².
struct Noise {
  double linear = 0;     // From sampling, and from each stack's own luck.
  double quadratic = 0;  // From whole runs being fast or slow.

  double squared_margin(double cost) const { return (linear + quadratic * cost) * cost; }
};

// From the differences between pooled runs; for a single run, from the weight of one sample.
Noise noise_of(const Source& source, std::size_t type);

inline bool stands_out(double base, const Noise& base_noise, double head, const Noise& head_noise) {
  return (head - base) * (head - base) > base_noise.squared_margin(base) + head_noise.squared_margin(head);
}

}  // namespace whyslow::flamegraph
