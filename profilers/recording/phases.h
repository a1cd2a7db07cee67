#pragma once

#include <cstdint>
#include <deque>
#include <string_view>

#include "profilers/recording/request.h"

namespace whyslow::profilers {

// Which phase of the benchmark a recent moment belongs to.
class Phases {
 public:
  explicit Phases(const Request& request) : request_(request) {}

  // One thread's timer started or stopped. The loop is timed while any thread's runs.
  void note_timer(std::uint64_t time, bool started);
  std::string_view at(std::uint64_t time) const;
  double timed_ns(std::uint64_t end) const;

 private:
  struct Change {
    std::uint64_t time;
    bool timed;
  };
  const Request& request_;
  std::deque<Change> recent_{{0, false}};
  int timers_ = 0;
  double timed_ns_ = 0;
};

}  // namespace whyslow::profilers
