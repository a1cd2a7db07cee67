#pragma once

#include "workflows/diagnose/experiments/experiments.h"

// Commits are groups of hunks that build, and later ones tangle the hunks of earlier ones. So over a range the commit
// is found first, then the edit in it, and that edit is then undone at the head.
namespace whyslow::diagnose {

// The largest first.
std::vector<Step> find_steps(const std::vector<std::string>& commits, Experiments& experiments,
                             const Variants& variants);

}  // namespace whyslow::diagnose
