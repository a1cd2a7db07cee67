#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// How to tell a harness's timed loop from the rest of its process, which does not say where that is.
struct TimedLoop {
  std::vector<std::string_view> loop;  // Parts of the names of the functions that run it.
  std::string_view outside;            // Likewise, of one that is on all the stacks of the harness's own thread.
  double last_ns = 0;                  // If set, only this much was timed, up to the loop's last sample.
  std::function<bool()> is_running;    // If set, asked while the program runs.
};

// Labels samples with thin slices of time, so that other threads' work can be kept for the time in which the loop ran.
class LoopFinder {
 public:
  explicit LoopFinder(std::function<bool()> is_running) : is_running_(std::move(is_running)) {}

  // For profilers::Request::phase_at.
  std::string_view slice_at(std::uint64_t time);
  // Keeps the loop's samples and returns its elapsed time. Keeps all and returns 0 where the loop was not seen.
  static double keep_loop(const TimedLoop& loop, Captures& captures);

 private:
  std::function<bool()> is_running_;
  std::map<std::uint64_t, std::string> slices_;
};

}  // namespace whyslow::harness
