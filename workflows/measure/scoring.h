#pragma once

#include <span>
#include <string_view>

#include "workflows/measure/harness/harness.h"
#include "workflows/measure/settings/settings.h"

// From one process to its scores by the chosen metric, and which of two ways of timing a case keeps.
namespace whyslow {

inline constexpr const char* kProcessorWait = "processor_wait";  // A name in SideScores::usage.

inline constexpr std::string_view kCpuMetric = "cpu";
inline constexpr std::string_view kInstructionsMetric = "instructions";

// Runs the harness once. The result's usage has the process's too. Throws Failure where the metric cannot be had.
harness::ScoredRun score_by(Metric metric, harness::Harness& harness, harness::Invocation invocation);

// In nanoseconds, of the whole run: what others caused.
double processor_wait_of(const harness::ScoredRun& run);

// For a score whose timed part is not known: as if that part had its even share of the run's wait.
double estimate_without_waits(const harness::Score& score, const harness::ScoredRun& run);

// The relative standard deviation of scores within their own sides.
class Spread {
 public:
  void add_side(std::span<const double> scores);
  double value() const;
  bool is_known() const;

 private:
  double squares_ = 0;
  double freedom_ = 0;
};

struct Spreads {
  Spread by_clock;
  Spread without_waits;
  Spread by_cpu_time;
};

// A program that works until a deadline, or that reports CPU time, is not slowed by waits, and taking them out would
// add the noise that it is meant to remove. So the likelier way holds unless the other is clearly steadier.
Scoring choose_scoring(const Spreads& spreads, bool knows_timed_part, bool together);

}  // namespace whyslow
