#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "workflows/measure/harness/harness.h"

// What a program says of itself through whyslow.h. docs/reference.md has the protocol.
namespace whyslow::harness {

inline constexpr const char* kMarksVariable = "WHYSLOW_MARKS";
// Set where `waited` lines are wanted. Older releases do not understand them.
inline constexpr const char* kWaitsVariable = "WHYSLOW_WAITS";
// The phase of samples that are measured and lie in no named phase.
inline constexpr std::string_view kMeasuredPhase = "measured";

struct Marks {
  struct Metric {
    std::string name;
    std::string unit;
    Better better = Better::lower;
    std::vector<double> values;
  };

  struct Span {
    double from = 0;
    double to = 0;
    std::string phase;  // Empty outside named phases.
  };

  std::vector<Span> spans;          // That make up the measured part.
  std::map<double, double> waited;  // By time: the marking thread's wait for a processor until then.
  std::uint64_t regions = 0;  // Without any, phases make up the measured part; without those, the whole process does.
  double measured_ns = 0;
  double operations = 0;
  std::vector<std::pair<std::string, double>> phase_ns;  // In order of first use.
  std::vector<Metric> metrics;
  std::vector<std::pair<double, double>> latencies;  // Nanoseconds, and how many items took them.
  std::vector<double> backlog;
  std::string invalid;  // Why the run must not count: the program's reason, or a mark that could not be read.

  bool has_measured_part() const { return regions > 0 || !phase_ns.empty(); }
};

// Creates the file of marks, and follows it while the program writes.
class MarksReader {
 public:
  explicit MarksReader(const fs::path& path);

  // The phase at a time that has passed; empty outside the measured part.
  std::string_view phase_at(std::uint64_t time);
  // After the program has ended. A region that it left open ends with it.
  Marks finish(double process_ns);

 private:
  void catch_up();
  bool read_line(std::string_view line);
  bool read_metric(std::string_view rest);
  void advance_to(std::uint64_t time);
  void begin_region();
  std::string_view current_phase() const;

  Descriptor file_;
  std::string partial_line_;
  std::uint64_t lines_ = 0;
  std::uint64_t created_at_;
  std::uint64_t read_up_to_ = 0;  // Every mark from before this time has been read.
  std::uint64_t latest_mark_ = 0;
  std::uint64_t open_regions_ = 0;
  bool has_exited_ = false;  // The latest timed mark says so.
  std::string_view phase_;
  std::set<std::string, std::less<>> phase_names_;
  std::vector<std::pair<std::uint64_t, std::string_view>> changes_;  // From this time on, this phase.
  Marks marks_;
};

// Adds the scores, notes and status that the marks give to a run that has its outcome.
void score_marks(Marks marks, ScoredRun& run);

}  // namespace whyslow::harness
