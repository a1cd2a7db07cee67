#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"

namespace whyslow::agent {

// A sampling interval that follows the program, so that samples come at about the same rate, and cost the same,
// whether it allocates kilobytes or terabytes. Each sample carries the interval that chose it, so estimates stay
// unbiased.
class AdaptiveInterval {
 public:
  constexpr explicit AdaptiveInterval(std::uint64_t least_interval)
      : least_(least_interval), interval_(least_interval) {}

  std::uint64_t current() const { return interval_.load(std::memory_order_relaxed); }

  void note_sample() {
    constexpr double kWantedGapNs = 150'000, kGain = 0.1, kLargest = 1e15;
    const std::uint64_t now = read_clock();
    const auto gap = static_cast<std::int64_t>(now - last_sample_.exchange(now, std::memory_order_relaxed));
    const double factor = ring_is_filling_up() ? 1.5 : std::clamp(1 + kGain * (1 - gap / kWantedGapNs), 0.1, 1 + kGain);
    const double next = std::clamp(current() * factor, static_cast<double>(least_), kLargest);
    interval_.store(static_cast<std::uint64_t>(next), std::memory_order_relaxed);
  }

 private:
  std::uint64_t least_;
  std::atomic<std::uint64_t> interval_;
  std::atomic<std::uint64_t> last_sample_ = 0;
};

// Uniform in (0, 1], from SplitMix64.
inline double random_fraction() {
  if (thread.random == 0) thread.random = read_clock() * own_tid();
  std::uint64_t bits = thread.random += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((bits >> 11) + 1) * 0x1p-53;
}

}  // namespace whyslow::agent
