#pragma once

#include <optional>
#include <vector>

namespace whyslow::launch {

// How a run used the processors, and how long others kept it from them. Times are nanoseconds on CLOCK_MONOTONIC.
struct Activity {
  struct Amounts {
    double cpu_ns = 0;
    double delay_ns = 0;  // By which it would have been sooner with the machine to itself.
  };
  struct Point {
    double time = 0;
    Amounts so_far;
  };

  std::vector<Point> timeline;  // From the start to the end; empty where the run was not followed.
  int threads = 0;              // That were seen, in all its processes and helpers.

  Amounts total() const { return timeline.empty() ? Amounts{} : timeline.back().so_far; }
  // Between two moments at which the program was running, as when it wrote a mark. The delay is estimated from the
  // timeline unless it is given.
  Amounts between(double from, double to, std::optional<double> known_delay_ns = {}) const;
};

}  // namespace whyslow::launch
