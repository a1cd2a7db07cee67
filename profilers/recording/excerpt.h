#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace whyslow::profilers {

// A stretch of a run in which a server's client did the same. Times are on CLOCK_MONOTONIC.
struct ClientStretch {
  std::uint64_t start = 0, end = 0;
  double waiting = 0;  // The part of the time in which it waited for the server.
  std::string phase;
};

// The part that counts of a recording that a running process made of itself.
struct Excerpt {
  std::uint64_t start = 0, end = 0;
  std::optional<std::vector<ClientStretch>> client;  // Only for a server.
};

}  // namespace whyslow::profilers
