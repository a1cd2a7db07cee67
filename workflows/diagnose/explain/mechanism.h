#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/finding.h"
#include "workflows/diagnose/explain/places.h"

namespace whyslow::explain {

// SideScores::usage of each side.
using Usage = BothSides<std::map<std::string, double>>;

inline constexpr std::string_view kUnseenProcess = "a process that whyslow cannot see";

struct Description {
  Mechanism kind = Mechanism::cpu;
  std::vector<std::string> sentences;  // The mechanism, then what else the other profiles show.
};

// How the place spends the extra cost. `is_on_stack` says that the function that it is named after is running then.
Description describe_mechanism(const Breakdown& breakdown, const Place& place, const Usage& usage, bool is_on_stack);

}  // namespace whyslow::explain
