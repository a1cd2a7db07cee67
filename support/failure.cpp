#include "support/failure.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace whyslow {

Failure system_failure(std::string_view operation, std::string_view remedy) {
  const std::string cause = std::generic_category().message(errno);
  return Failure(fmt::format("cannot {}: {}{}{}", operation, cause, remedy.empty() ? "" : ". ", remedy));
}

}  // namespace whyslow
