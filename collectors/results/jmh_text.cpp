#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "collectors/results/jmh_results.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// JMH's console output: the table at its end, and the log before it, which has each fork's iterations and the failures.
namespace whyslow::results {
namespace {

// A tiny score is printed as a power of ten: "≈ 10⁻⁹", or "? 10??" on an ASCII console.
std::optional<Printed> parse_jmh_number(std::string_view text) {
  if (auto exact = parse_printed(text)) return exact;
  std::string power(text.substr(text.find(' ') + 1));
  if (power == "0") return Printed();
  int digit = 0;
  for (const char* raised : {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"}) {
    power = replace_all(power, raised, std::to_string(digit++));
  }
  const auto value = parse_number<double>(replace_all(power, "10⁻", "1e-"));
  return value ? std::optional(Printed{*value, *value * 10}) : std::nullopt;
}

class JmhLog {
 public:
  void read(std::string_view line, Report& report) {
    static const Pattern heading(R"(\s*# ([A-Za-z ]+): (.*))");
    static const Pattern iteration(
        R"(\s*Iteration +\d+: (?:.*? )??((?:\xe2\x89\x88 )?\S+)(?: \S*\(99.9%\) \S+)? (\S+/\S+)$)");
    std::string_view first, second;
    if (heading.match(line, first, second)) return read_heading(first, second, report);
    if (trials_.empty()) return;
    Trial& trial = trials_.back();
    if (std::exchange(awaits_reason_, false)) {
      awaits_reason_ = line.empty();
      trial.score.error = line.empty() ? "failed" : trim(line);
    } else if (line.ends_with("<failure>")) {
      awaits_reason_ = true;
    } else if (line.starts_with("<forked VM failed") && trial.score.error.empty()) {
      trial.score.error = trim(line, "<>");
    } else if (line.starts_with("Result ")) {
      trial.finished = true;
    } else if (iteration.match(line, first, second) && !trial.forks.empty()) {
      const auto number = parse_jmh_number(first);
      if (number) trial.forks.back().push_back(score_of("", *number, normalise(second)));
    }
  }

  // Gives a row of the table the forks of its trial.
  void complete(Score& row) {
    if (row.secondary) return;
    const auto [first, last] = trial_numbers_.equal_range(row.short_name);
    for (auto found = first; found != last; ++found) {
      Trial& trial = trials_[found->second];
      if (trial.in_table || trial.score.metric != row.metric || trial.parameters != parameters_of(row)) continue;
      trial.in_table = true;
      return fill(trial, row);
    }
  }

  // The trials that failed, and those of a run that ended before its table.
  void add_remaining(ReportBuilder& builder) {
    for (Trial& trial : trials_) {
      if (trial.in_table) continue;
      Score score = trial.score;
      static const Pattern parameter(R"((\w+) = (.*?)(?:, (\w+ = .*))?$)");
      for (std::string_view name, value, rest = trial.parameters; parameter.match(rest, name, value, rest);) {
        score.params.emplace(name, value);
      }
      fill(trial, score);
      if (score.error.empty() && (!trial.finished || score.values.empty()))
        score.error = "the log ends before its result";
      builder.add(std::move(score));
    }
    *this = {};
  }

 private:
  struct Trial {
    Score score;
    std::string parameters;
    std::vector<std::vector<Score>> forks;
    bool finished = false;
    bool in_table = false;
  };

  static std::string parameters_of(const Score& row) {
    std::string text;
    for (const auto& [name, value] : row.params)
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value);
    return text;
  }

  static void fill(const Trial& trial, Score& score) {
    score.error = trial.score.error;
    score.settings = trial.score.settings;
    std::vector<double> means;
    for (const std::vector<Score>& fork : trial.forks) {
      // A line that the benchmark's own output has broken would bias the mean.
      if (fork.empty() || fork.size() != trial.forks.front().size()) return;
      const auto add = [](double sum, const Score& iteration) { return sum + iteration.values.front(); };
      means.push_back(std::accumulate(fork.begin(), fork.end(), 0.0, add) / fork.size());
      score.resolution = std::max(score.resolution, fork.front().resolution);
    }
    if (means.empty()) return;
    score.values = std::move(means);
    score.within_process = false;
  }

  void read_heading(std::string_view key, std::string_view value, Report& report) {
    if (key == "VM version") report.runtime = value.substr(0, value.find(','));
    if (key == "Threads") threads_ = value.substr(0, value.find(' '));
    if (key == "Benchmark mode") {
      mode_ = value.starts_with("Through")  ? "thrpt"
              : value.starts_with("Sampl")  ? "sample"
              : value.starts_with("Single") ? "ss"
                                            : "avgt";
    }
    if (key == "Benchmark" && !mode_.empty()) {
      Score& score = trials_.emplace_back().score;
      jmh::name_score(score, value, mode_);
      if (mode_ == "thrpt") std::tie(score.unit, score.better) = std::pair("ops/s", Direction::higher);
      score.settings["threads"] = threads_;
      trial_numbers_.emplace(score.short_name, trials_.size() - 1);
    }
    if (trials_.empty()) return;
    if (key == "Parameters" && value.size() > 2) trials_.back().parameters = value.substr(1, value.size() - 2);
    if (key == "Fork") trials_.back().forks.emplace_back();
  }

  std::vector<Trial> trials_;
  std::multimap<std::string, std::size_t> trial_numbers_;
  std::string_view mode_;
  std::string_view threads_;
  bool awaits_reason_ = false;
};

// A row's name and parameters. The latter end where their headings do, unless the spacing was lost.
std::vector<std::string_view> leading_cells(std::string_view cells, std::string_view header) {
  const std::vector<std::string_view> headings = split(header);
  std::vector<std::string_view> found = split_columns(cells);
  if (found.size() != headings.size()) found = split(cells);
  if (found.size() == headings.size() || cells.size() > header.size()) return found;
  found.resize(1);
  std::size_t start = found[0].data() - cells.data() + found[0].size();
  for (auto heading = headings.begin() + 1; heading != headings.end(); ++heading) {
    const std::size_t end =
        std::clamp<std::size_t>(heading->data() + heading->size() - header.data(), start, cells.size());
    found.push_back(trim(cells.substr(start, end - start)));
    start = end;
  }
  return found;
}

std::optional<Score> read_table_row(const Input& input, std::string_view line, std::string_view header) {
  static const Pattern row(R"((\s*\S+\.\S.*)\s(thrpt|avgt|sample|ss)(\s.*)?$)");
  static const Pattern figures(R"(\s+(?:\d+\s+)?((?:(?:\xe2\x89\x88|\?) )?\S+)(?:\s+\S{1,3}\s+[\d.,]+)?\s+(\S+)$)");
  std::string_view cells, mode, rest, number, unit;
  if (!row.match(line, cells, mode, rest)) return std::nullopt;
  cells = cells.substr(0, cells.find_last_not_of(" \t") + 1);
  const std::vector<std::string_view> headings = split(header);
  const std::vector<std::string_view> leading = leading_cells(cells, header);
  if (leading.size() != headings.size()) throw input.damaged(line, "this row's parameters do not fit the header");
  const bool whole = figures.match(rest, number, unit);
  const auto printed = parse_jmh_number(number);
  Score score = score_of("", printed.value_or(Printed()), normalise(unit));
  jmh::name_score(score, leading[0], mode);
  if (score.secondary && !printed) return std::nullopt;
  if (!whole || (!score.secondary && !jmh::is_score_unit(score.unit))) {
    throw input.damaged(line, "expected a score and its unit after the mode. Is the row cut short?");
  }
  if (number == "NaN" || contains(number, " ")) {
    if (!printed) score.error = fmt::format("JMH printed '{}' for its score", number);
  } else {
    read_printed(input, line, number);
  }
  for (std::size_t column = 1; column < headings.size(); ++column) {
    if (leading[column] != "N/A") score.params.emplace(trim(headings[column], "()"), leading[column]);
  }
  return score;
}

}  // namespace

bool read_jmh_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("Units") && !input.has("# Benchmark mode: ")) return false;
  static const Pattern table_header(
      R"((\s*Benchmark(?:\s+\(\S+\))*)\s+Mode\s+(?:Cnt|Samples)\s+Score\s+(?:Score error|Error)\s+Units$)");
  // A further metric, which has a colon in its name, often has no finite score.
  static const Pattern main_row(R"(\s*(?:[^:\s]+\s.*)?\b(?:thrpt|avgt|sample|ss)\s+\d+\s+\d)");
  JmhLog log;
  std::string_view header;
  bool has_table = false;
  for (const std::string_view line : input.lines()) {
    const bool starts_table = table_header.match(line, header);
    if (starts_table) builder.start_process();
    has_table = has_table || starts_table;
    if (!header.empty() && contains(line, "# Benchmark mode: ")) {
      log.add_remaining(builder);
      header = {};
    }
    if (header.empty()) {
      log.read(line, builder.report());
    } else if (auto score = read_table_row(input, line, header)) {
      log.complete(*score);
      builder.add(std::move(*score));
    } else if (main_row.match(line)) {
      builder.leave_out(input, line);
    }
  }
  log.add_remaining(builder);
  if (!has_table) builder.note_early_end(input, "JMH's table of results");
  return has_table || !builder.empty();
}

}  // namespace whyslow::results
