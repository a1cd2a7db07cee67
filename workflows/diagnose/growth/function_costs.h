#pragma once

#include <map>
#include <string>

#include "collectors/profile/capture.h"
#include "model/result.h"

namespace whyslow::growth {

// The user's functions in one side's profile of one case. Costs are per operation.
struct FunctionCosts {
  struct Cost {
    double own = 0;  // With the libraries and the kernel below it.
    double total = 0;
  };
  std::map<std::string, Cost> functions;
  double whole = 0;
  double resolution = 0;  // What one sample stands for.
};

// Of time for cpu, where elapsed time without the waits for a processor is preferred; of bytes for alloc. Empty where
// there is no such profile.
FunctionCosts function_costs(const Case& entry, const Captures& captures, Side side, ProfileKind kind);

}  // namespace whyslow::growth
