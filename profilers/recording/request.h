#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/profile/capture.h"
#include "profilers/launch/process.h"

namespace whyslow::profilers {

enum class Backend { automatic, perf, timer, gperftools };

// The phase of samples inside the timed loop, under Request::follow_cpu_clock_reads.
inline constexpr std::string_view kTimedPhase = "timed";

// Below the frame of a wait on sockets that lead out of the benchmark.
inline constexpr std::string_view kUnseenProcessFrame = "[unseen process]";

// Gives the phase label for a time on CLOCK_MONOTONIC, in nanoseconds, while the command runs. It is called for each
// sample, some milliseconds after it was taken and roughly in time order.
using PhaseAt = std::function<std::string_view(std::uint64_t)>;

class Servers;

// One profiled run.
struct Request {
  launch::Command command;
  std::set<ProfileKind> kinds;
  Backend backend = Backend::automatic;
  std::string event;  // A libpfm4 event for the cpu profile; empty for CPU time.
  int samples_per_second = 1000;
  PhaseAt phase_at;
  // For harnesses that read a CPU-time clock whenever their timer starts or stops, as Google Benchmark does.
  bool follow_cpu_clock_reads = false;
  fs::path keep_folder;  // Where a backend may leave its own recording for other tools; empty for nowhere.
  // Read symbols during the run. That can slow the benchmark a little, so it is not for profiles that are compared.
  bool names_ahead = false;
  Servers* servers = nullptr;  // Profiled along with the command.
  // The runtime that the command is known to start, or "" for none. Otherwise its words tell.
  std::optional<std::string_view> runtime;
  double expected_ns = 0;  // How long the run is likely to take, where that is known.

  bool leaves_choice_of_profiler() const { return backend == Backend::automatic && event.empty(); }
};

struct Recording {
  launch::Outcome outcome;
  Captures captures;  // One for each kind asked for, also after a crash or a timeout.
  // Elapsed time inside kTimedPhase, or else of the part that a runtime's own profiler covers. 0 with neither.
  double timed_ns = 0;
  std::map<std::string, std::string> decisions;  // What a JIT compiler decided about the hot methods.
};

}  // namespace whyslow::profilers
