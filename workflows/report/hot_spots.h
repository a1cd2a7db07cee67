#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflows/store/run_folder/run.h"

namespace whyslow {

// A function with its own cost, and that of the library and kernel code which it calls.
struct HotSpot {
  std::string function;
  std::string place;
  std::string cost;
  double share = 0;
  std::string through;  // The callee that has most of the cost, if one has.
};

struct HotSpots {
  ProfileKind kind = ProfileKind::cpu;
  std::string_view what;  // "CPU time"
  std::string total;
  std::vector<HotSpot> spots;  // Never empty.
};

// The costliest functions of each kind, for a case with only one side.
std::vector<HotSpots> hot_spots(const Run& run, std::size_t case_index);

// "12.0 ms in 40 waits for mutex cache_lock; the longest 1.20 ms", for the locks that were waited for most.
std::vector<std::string> describe_locks(const Case& entry);

}  // namespace whyslow
