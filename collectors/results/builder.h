#pragma once

#include <map>
#include <tuple>

#include "collectors/results/results.h"

namespace whyslow::results {

// Gathers a format's rows into a report. Rows with the same name, scope, params and metric become one score.
class ReportBuilder {
 public:
  void add(Score row);
  // For formats in which a repeated name is another benchmark: the second becomes "NAME #2".
  void add_distinct(Score row);
  // The rows that follow come from another process.
  void start_process() { ++process_; }

  bool empty() const { return entries_.empty(); }
  // Everything but the scores.
  Report& report() { return report_; }
  Report finish() &&;

 private:
  struct Entry {
    Score score;
    std::map<int, std::vector<double>> values_by_process;
  };
  using Key = std::tuple<std::string, std::map<std::string, std::string>, std::string, std::string>;
  static Key key_of(const Score& score) { return {score.name, score.params, score.scope, score.metric}; }

  Report report_;
  std::vector<Entry> entries_;
  std::map<Key, std::size_t> entry_numbers_;
  std::map<Key, std::pair<int, int>> occurrences_;  // The last process, and how often in it.
  int process_ = 0;
};

// A further metric of the same benchmark as `main`, with the values and unit of `measured`.
Score secondary_of(const Score& main, std::string metric, Score measured);

}  // namespace whyslow::results
