#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "workflows/measure/measure.h"
#include "workflows/measure/tally.h"
#include "workflows/stats/sequence.h"

namespace whyslow {

// The runs of one workload, from the warm-up to the verdicts. A round runs every side once.
class Trial {
 public:
  // `reported` holds the failures that the user has seen, so that one cause is shown once.
  Trial(const Workload& workload, bool for_gate, std::set<std::string>& reported);

  void skip(std::size_t side, const std::string& why);
  void start_order_at(int round) { first_round_ = round; }
  void warm_up();
  // One run of each side, forwards or backwards: two rounds make ABBA, or ABCCBA.
  void run_round();
  bool is_finished() const;

  int rounds() const { return rounds_; }
  Seconds least_time_left() const;
  Seconds most_time_left() const;
  const Workload& workload() const { return *workload_; }
  Status status_of(std::size_t side) const { return tally_.side(side).status; }

  void add_results(std::size_t workload_number, Measurement& measurement) const;

 private:
  struct Limits {
    int fewest = 0;  // Rounds, whatever the budget.
    int most = 0;    // Rounds, within the budget.
  };

  harness::ScoredRun run_side(std::size_t side, std::optional<int> order);
  void report_failure(const Runner& runner, harness::ScoredRun& run);
  void make_plan();
  Seconds round_time() const;
  Limits limits() const;
  double error_rate_now() const;
  std::vector<Comparison> judged() const;

  const Workload* workload_;
  bool for_gate_;
  std::set<std::string>* reported_;
  Tally tally_;
  std::size_t comparable_ = 0;  // Cases that have scores on both sides.
  double error_rate_each_ = 0;
  stats::LookPlan plan_;
  int first_round_ = 0;
  int rounds_ = 0;
  int scored_runs_ = 0;
  Seconds warm_up_time_{};
  Seconds spent_{};
};

}  // namespace whyslow
