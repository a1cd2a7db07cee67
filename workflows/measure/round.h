#pragma once

#include <vector>

#include "workflows/measure/harness/harness.h"

namespace whyslow {

// One run of each side that still runs. A workload's state follows from its rounds alone, so that it can be resumed.
struct Round {
  struct Run {
    std::size_t side = 0;
    harness::ScoredRun scored;
  };

  std::vector<Run> runs;  // In the order in which they started.
  bool is_warm_up = false;
  // What a warm-up showed.
  bool is_same_work = false;
  bool may_run_together = false;
  bool uses_outside_server = false;
};

}  // namespace whyslow
