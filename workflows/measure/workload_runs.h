#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "workflows/measure/comparisons.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/round.h"
#include "workflows/measure/stats/sequence.h"

namespace whyslow {

// The runs of one workload, from the warm-up to the verdicts. A round runs every side once.
class WorkloadRuns {
 public:
  // `reported` holds the failures that the user has seen, so that one cause is shown once. It goes on from the rounds
  // that the journal has of this workload.
  WorkloadRuns(const Workload& workload, std::size_t number, const MeasureOptions& options,
               std::set<std::string>& reported);

  void skip(std::size_t side, const std::string& why);
  bool needs_warm_up() const { return options_->warm_up && !is_warm_ && !(warm_up_ && is_finished()); }
  void warm_up();
  // One run of each side, forwards or backwards: two rounds make ABBA, or ABCCBA.
  void run_round();
  bool is_finished() const;
  // Whether it has run enough for a first verdict.
  bool has_fewest_rounds() const { return rounds_ >= limits().fewest; }
  bool has_results() const { return rounds_ > 0 || (warm_up_ && is_finished()); }

  int rounds() const { return rounds_; }
  Seconds spent() const { return spent_; }
  Seconds round_time() const;
  Seconds least_time_left() const;
  Seconds most_time_left() const;
  const Workload& workload() const { return *workload_; }
  Status status_of(std::size_t side) const { return comparisons_.side(side).status; }

  void add_results(Measurement& measurement) const;
  // A workload that never ran is itself an undecided case.
  void add_unmeasured(Measurement& measurement) const;

 private:
  struct Limits {
    int fewest = 0;  // Rounds, whatever the budget.
    int most = 0;    // Rounds, within the budget.
  };

  std::vector<std::size_t> running_sides(bool forwards) const;
  void study(Round& warm_up, const std::deque<launch::Footprint>& footprints) const;
  void report_failure(const Runner& runner, harness::ScoredRun& run);
  void record(const Round& round);
  void take(const Round& round);
  void take_warm_up(const Round& round);
  void take_scored(const Round& round);
  bool is_on_probation() const;
  void make_plan();
  Limits limits() const;
  double error_rate_now() const;
  std::vector<Comparison> judged() const;
  bool has_open_verdict(int most_rounds) const;
  void add_remarks(Comparison& comparison, bool is_first, std::vector<std::string>& warnings) const;

  const Workload* workload_;
  std::size_t number_;
  const MeasureOptions* options_;
  std::set<std::string>* reported_;
  Comparisons comparisons_;
  std::optional<Round> warm_up_;  // The first, which may be an earlier run's.
  bool is_warm_ = false;
  bool together_ = false;
  int disagreements_ = 0;       // Between rounds together and the warm-up.
  std::size_t comparable_ = 0;  // Cases that have scores on both sides.
  double error_rate_each_ = 0;
  stats::LookPlan plan_;
  int rounds_ = 0;
  int earlier_rounds_ = 0;  // Of the run that this one resumes.
  int scored_runs_ = 0;
  Seconds warm_up_time_{};
  Seconds spent_{};
  int timed_rounds_ = 0;
};

}  // namespace whyslow
