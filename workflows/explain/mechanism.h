#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/explain/blame.h"
#include "workflows/run_folder/finding.h"

namespace whyslow::explain {

// SideScores::usage of each side.
using Usage = BothSides<std::map<std::string, double>>;

struct Description {
  Mechanism kind = Mechanism::cpu;
  std::vector<std::string> sentences;  // The mechanism, then what else the other profiles show.
  bool is_page_faults = false;
};

// How the blamed code spends the extra cost.
Description describe_mechanism(const Inquiry& inquiry, const Blame& blame, const Usage& usage);

}  // namespace whyslow::explain
