#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace whyslow::explain {

// What a thread was doing when it was sampled.
enum class Activity : std::uint8_t {
  computing,
  copying,
  allocating,
  faulting,
  in_kernel,
  locking,
  blocked,
  collecting,
  spinning
};
using ByActivity = std::array<double, 9>;

// What the function's name alone tells.
Activity activity_of_function(std::string_view function);
// The activity in a callee, given that of its caller.
Activity activity_below(Activity caller, Activity callee, bool called_by_user_code);
// `state` is a wall sample's label.
Activity activity_in_state(Activity on_stack, std::string_view state);

}  // namespace whyslow::explain
