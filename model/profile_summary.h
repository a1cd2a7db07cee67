#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/index.h"
#include "model/side.h"

// What a result says of a profile, without its samples.
namespace whyslow {

enum class ProfileKind { cpu, wall, lock, alloc };
inline constexpr std::array kProfileKinds{ProfileKind::cpu, ProfileKind::wall, ProfileKind::lock, ProfileKind::alloc};

constexpr std::string_view name_of(ProfileKind kind) {
  return std::array<std::string_view, 4>{"cpu", "wall", "lock", "alloc"}[index(kind)];
}

struct CaptureQuality {
  std::string backend;  // "perf", "timer", "agent", "gperftools", "jfr"
  std::uint64_t samples = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t cut_stacks = 0;
  std::string unavailable;  // Why the profiler cannot see this program. The profile is then empty, not zero.
  std::vector<std::string> notes;
};

struct LockSummary {
  std::string name;  // The variable's symbol, or else where it was first waited for.
  std::string type;  // "mutex", "rwlock", "spinlock", "semaphore", "futex", "monitor"
  double waits = 0;
  double total_wait_ns = 0;
  double longest_wait_ns = 0;
};

struct ProfileSummary {
  ProfileKind kind = ProfileKind::cpu;
  Side side = kHead;
  std::string file;      // The pprof file, relative to the run folder; empty when not available.
  std::string timeline;  // Likewise.
  CaptureQuality quality;
  std::vector<double> operations;  // Of each pooled run.
  std::optional<double> slowdown;  // Profiled time over unprofiled time.
  std::vector<LockSummary> locks;
};

}  // namespace whyslow
