#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "workflows/measure/settings/case_filter.h"
#include "workflows/measure/workloads.h"

namespace whyslow {

// What the processes of one side had in common, whichever scores they gave.
struct SideRuns {
  Status status = Status::ok;  // After anything else, the side is not run again.
  std::string detail;
  double latest_ns = 0;            // Of the last process, be it a warm-up or a failure.
  std::vector<double> elapsed_ns;  // Of each scored process.
  std::map<std::string, std::vector<double>> usage;
  std::map<std::string, int> notes;  // And how many runs gave each.
  std::vector<double> iterations;    // Of each scored process, where the harness still had a say in the agreed count.
  std::set<std::size_t> outputs;
  std::string scored_by;
  std::vector<double> without_waits_ns;  // Of each scored process; after a failure, of that process alone.

  double usual_ns() const;
};

// A case that is not judged yet.
struct Comparison {
  Case entry;
  std::size_t head_side = 0;
  std::vector<std::string> differences;  // Between the workloads of the two sides.
};

// Gathers the runs of one workload into cases.
class Comparisons {
 public:
  explicit Comparisons(const Workload& workload);

  // Says that the scored runs of each round were made at once.
  void set_together(bool together) { together_ = together; }
  // `order` is the run's place among the scored runs of all sides. A warm-up has none, and its scores do not count.
  void add(std::size_t side, const harness::ScoredRun& run, std::optional<int> order);
  const SideRuns& side(std::size_t side) const { return sides_[side]; }
  // For each head: each case, with its further metrics after it.
  std::vector<Comparison> comparisons() const;

 private:
  struct SeriesSide {
    SideScores scores{.status = Status::missing};
    std::map<std::string, std::string> settings;
    std::vector<double> without_waits;  // Beside each of the samples, which are by the clock.
    std::vector<double> by_cpu_time;
  };
  struct Series {
    harness::Score first;
    std::vector<SeriesSide> sides;
    bool knows_timed_part = false;
  };

  Series& series_of(const harness::Score& score);
  Case case_of(const harness::Score& score) const;
  Scoring scoring_of(const Series& series) const;
  SideScores scores_of(const Series& series, std::size_t side, Scoring scoring) const;
  Comparison comparison_of(const Series& series, std::size_t head) const;

  const Workload* workload_;
  CaseFilter filter_;
  bool together_ = false;
  std::vector<SideRuns> sides_;
  std::vector<std::vector<Series>> cases_;  // In order of appearance.
  std::map<std::pair<std::string, std::map<std::string, std::string>>, std::size_t> case_places_;
};

}  // namespace whyslow
