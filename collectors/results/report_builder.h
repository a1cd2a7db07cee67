#pragma once

#include <map>
#include <tuple>

#include "collectors/results/clean_text.h"
#include "collectors/results/results.h"

namespace whyslow::results {

// Gathers a format's rows into a report.
class ReportBuilder {
 public:
  // A benchmark, or a further metric of the one before. A second one with the same name, scope, params and metric in
  // one process becomes "NAME #2".
  void add(Score row);
  // Where the format says that the row is the last benchmark of that name, run again.
  void add_repetition(Score row);
  // The rows that follow come from another process.
  void start_process();

  // Tells the user of a line that looks like a result and is not read as one.
  void leave_out(const Input& input, std::string_view line);
  // The same for a log that lacks the line with which its harness ends a run.
  void note_early_end(const Input& input, std::string_view missing);

  bool empty() const { return entries_.empty(); }
  // Everything but the scores.
  Report& report() { return report_; }
  Report finish() &&;

 private:
  struct Entry {
    Score score;
    int number = 1;  // Among its namesakes.
    std::map<int, std::vector<double>> values_by_process;
  };
  using Name = std::tuple<std::string, std::map<std::string, std::string>, std::string>;
  static Name name_of(const Score& score) { return {score.name, score.params, score.scope}; }
  void number_namesakes();

  Report report_;
  std::vector<Entry> entries_;
  std::map<std::tuple<Name, std::string, int>, std::size_t> entry_indices_;  // By metric and number.
  std::map<std::pair<Name, std::string>, int> occurrences_;                  // In this process, by metric.
  std::map<Name, int> last_numbers_;
  int process_ = 0;
  std::size_t lines_left_out_ = 0;
  std::string first_left_out_;
};

// A further metric of the same benchmark as `main`, with the values and unit of `measured`.
Score secondary_of(const Score& main, std::string metric, Score measured);

}  // namespace whyslow::results
