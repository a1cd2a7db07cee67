#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace whyslow {

enum class ExitStatus { done = 0, gate_tripped = 1, bad_input = 2, benchmark_failed = 3 };

// An error for the user: what failed, where, and what to do. Only main prints it.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, ExitStatus status = ExitStatus::bad_input)
      : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// "cannot OPERATION: <errno's text>", then the remedy if there is one.
Failure system_failure(std::string_view operation, std::string_view remedy = {});

}  // namespace whyslow
