#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/diagnose/experiments/tree_diff.h"
#include "workflows/diagnose/experiments/variants.h"
#include "workflows/diagnose/explain/explain.h"

// Any edit moves the code after it, and a loop's speed depends on its address. The control is the variant with its
// code moved back to where the head has it: a cause that is more than layout still shows then.
namespace whyslow::diagnose {

// The trees of the controls for a variant whose cost differs from that of `before` by `factor`, in the code of `stack`.
// There are none where layout cannot be the reason, and no answer where it can and the code could not be moved.
std::optional<std::vector<std::string>> layout_controls(const Diff& diff, Variants& variants,
                                                        const revisions::BuiltSide& before,
                                                        const revisions::BuiltSide& variant,
                                                        const std::vector<explain::CostlyFrame>& stack, double factor);

// From this factor on, an edit on whose own lines the extra time is spent needs no control.
inline constexpr double kUsualLayoutFactor = 1.1;

}  // namespace whyslow::diagnose
