#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"
#include "model/profile_summary.h"

// What whyslow's own profilers yield, whichever backend ran.
namespace whyslow {

// Sample types by kind, the default first. A backend leaves out those that it cannot see.
namespace sample_type {
inline const SampleType cpu{"cpu", "nanoseconds"};

inline const SampleType wall{"wall", "nanoseconds"};        // Summed over threads.
inline const SampleType elapsed{"elapsed", "nanoseconds"};  // Only where it held the benchmark up; sums to the run.

inline const SampleType lock_wait{"wait", "nanoseconds"};  // On the waiter's stack.
inline const SampleType lock_waits{"waits", "count"};
inline const SampleType lock_held{"held", "nanoseconds"};  // The same waiting time, on the holder's stack.

inline const SampleType alloc_bytes{"alloc_space", "bytes"};
inline const SampleType alloc_count{"alloc_objects", "count"};
inline const SampleType live_at_peak{"peak_space", "bytes"};
inline const SampleType live_at_exit{"inuse_space", "bytes"};
inline const SampleType mapped_bytes{"mmap_space", "bytes"};  // Anonymous mappings that the program makes itself.
}  // namespace sample_type

namespace label {
inline constexpr std::string_view process = "process";  // The name, not the id: ids differ from run to run.
inline constexpr std::string_view thread = "thread";    // Likewise.
inline constexpr std::string_view phase = "phase";
inline constexpr std::string_view run = "run";    // In a pooled profile: "0", "1", ...
inline constexpr std::string_view lock = "lock";  // In a lock profile: LockSummary::name.
// In a wall profile: running, sleep, file, pipe, socket, poll, lock, condition, join, child, futex or other.
inline constexpr std::string_view state = "state";
}  // namespace label

// Kernel time lies below a kKernelFrame frame, followed by the kernel's own functions where they are known. A blocked
// stack of a wall profile ends in a frame such as "[sleep]", named after its state.
inline constexpr std::string_view kKernelFrame = "[kernel]";
inline constexpr std::string_view kTruncatedFrame = "[truncated]";  // The root of a stack that was cut.
inline constexpr std::string_view kGcFrame = "[gc]";  // A collector's pauses, below the stacks that allocated.
inline constexpr std::string_view kUnsampledFrame = "[unsampled]";  // Time that was used and that no sample saw.

// A bounded outline of one run: spans get coarser as the run gets longer.
struct ThreadTimeline {
  struct Span {
    double start_ns = 0;  // Since the start of the run.
    double end_ns = 0;
    Sample sample;  // In the wall profile of the same capture; its labels give the state.
  };
  std::string name;
  std::vector<Span> spans;
};

struct Capture {
  Profile profile;
  CaptureQuality quality;
  std::vector<LockSummary> locks;        // Lock profiles only.
  std::vector<ThreadTimeline> timeline;  // Wall profiles only.
};

using Captures = std::map<ProfileKind, Capture>;

}  // namespace whyslow
