#pragma once

#include <string>
#include <string_view>

namespace whyslow::explain {

// The name that stays the same across revisions: no template arguments, parameters or clone suffix. A lambda takes
// the name of the function that it is written in.
std::string plain_name(std::string_view function);

}  // namespace whyslow::explain
