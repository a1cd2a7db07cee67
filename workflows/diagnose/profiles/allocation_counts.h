#pragma once

#include "workflows/diagnose/profiles/profile_cases.h"

// Allocations of programs whose harness does not report them. They are counted in profiled runs of their own.
namespace whyslow {

struct AllocationCounts {
  struct OfCase {
    BothSides<std::map<std::string, double>> usage;  // As in SideScores.
    std::vector<MemoryChange> changes;
  };
  std::map<std::size_t, OfCase> cases;  // By index into Measurement::cases.
  std::vector<std::string> warnings;
};

// Of each case whose profiles show more allocations, or of every case where the gate asks for them.
AllocationCounts count_allocations(const Measurement& measurement, const ProfiledCases& profiled,
                                   const Settings& settings);

}  // namespace whyslow
