#pragma once

#include <string>
#include <vector>

#include "collectors/profile/profile.h"

// What each function of a profile costs, in its default sample type.
namespace whyslow::top {

struct Cost {
  std::string name;
  double self = 0;
  double total = 0;  // With callees. A sample counts once, however often recursion puts the function on its stack.
};

// In no particular order.
std::vector<Cost> function_costs(const Profile& profile);

// Three ways to divide one function's total.
struct Neighbours {
  std::vector<Cost> callers;  // Of its outermost call.
  std::vector<Cost> callees;  // Of its innermost call. With its own cost, they add up to its total.
  std::vector<Cost> lines;    // Of its innermost call; empty where the profile has no lines.
};
Neighbours neighbours_of(const Profile& profile, std::string_view function);

}  // namespace whyslow::top
