#pragma once

#include <optional>

#include "workflows/explain/inquiry.h"

namespace whyslow::explain {

// How a change leads to a cost.
enum class Link {
  none,         // No change is known to; the cost is told where it lies.
  on_stack,     // The edited function spends it, itself or in its callees.
  off_stack,    // The edited function has returned by then: it steers other code, or prepares its data.
  declaration,  // A constant, macro or type.
  build,        // Compiler flags.
};

struct Suspect {
  FunctionId function{};  // The one to name.
  Link link = Link::none;
  std::optional<size_t> edit;
  FunctionId user{};  // Of an edited declaration.
  double score = 0;
};

// The change that most likely caused an account's change. For an account whose change may be noise, only changes on
// its own stack are considered.
Suspect prime_suspect(const Inquiry& inquiry, size_t account, bool change_is_real);

// The function's edit that lies closest to its cost in the wanted call paths, and how close.
struct NearestEdit {
  std::optional<size_t> edit;
  double closeness = 0;
};
NearestEdit nearest_edit(const Inquiry& inquiry, FunctionId function, const NodeFilter& wanted, size_t side);

}  // namespace whyslow::explain
