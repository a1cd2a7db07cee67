#include "collectors/results/report_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/lists.h"
#include "support/phrases.h"
#include "support/text.h"

namespace whyslow::results {

void append_run(std::vector<double>& per_process, std::vector<double> values, bool within_process) {
  if (within_process && !values.empty()) {
    std::ranges::sort(values);
    values = {(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2};
  }
  per_process.insert(per_process.end(), values.begin(), values.end());
}

std::string numbered_name(std::string_view name, int number) {
  return number > 1 ? fmt::format("{} #{}", name, number) : std::string(name);
}

void ReportBuilder::add(Score row) {
  if (!row.secondary) last_numbers_[name_of(row)] = ++occurrences_[{name_of(row), row.metric}];
  add_repetition(std::move(row));
}

void ReportBuilder::add_repetition(Score row) {
  const int number = last_numbers_.emplace(name_of(row), 1).first->second;
  const auto [found, is_new] = entry_indices_.emplace(std::tuple(name_of(row), row.metric, number), entries_.size());
  if (is_new) entries_.push_back({.score = row, .number = number});
  Entry& entry = entries_[found->second];
  std::vector<double>& values = entry.values_by_process[process_];
  values.insert(values.end(), row.values.begin(), row.values.end());
  if (is_new) return;
  const double operations = entry.score.operations + row.operations;
  for (auto& [name, used] : entry.score.usage) {
    if (operations > 0) used += (row.usage[name] - used) * row.operations / operations;
  }
  entry.score.operations = operations;
  entry.score.resolution = std::max(entry.score.resolution, row.resolution);
  if (!row.error.empty()) std::tie(entry.score.error, entry.score.skipped) = std::tie(row.error, row.skipped);
}

void ReportBuilder::start_process() {
  ++process_;
  occurrences_.clear();
  last_numbers_.clear();
}

void ReportBuilder::leave_out(const Input& input, std::string_view line) {
  if (lines_left_out_++ > 0) return;
  first_left_out_ = input.damaged(line, fmt::format("'{}'", trim(line).substr(0, 100))).what();
}

void ReportBuilder::note_early_end(const Input& input, std::string_view missing) {
  add_once(report_.warnings, fmt::format("{} ends before {}, so it may lack results.", input.source(), missing));
}

void ReportBuilder::number_namesakes() {
  std::map<Name, int> counts;
  for (const Entry& entry : entries_) {
    int& count = counts[name_of(entry.score)];
    count = std::max(count, entry.number);
  }
  std::vector<std::string> shared;
  for (auto& [score, number, values] : entries_) {
    const int count = counts.at(name_of(score));
    if (count == 1) continue;
    score.settings[kNamesakes] = std::to_string(count);
    if (number == 2 && !score.secondary) shared.push_back("'" + score.name + "'");
    // A benchmark may really be called "NAME #2".
    for (; number > 1 && counts.contains(name_of(score)); score.name = numbered_name(score.name, number)) {
      if (!score.short_name.empty()) score.short_name = numbered_name(score.short_name, number);
    }
  }
  if (shared.empty()) return;
  report_.warnings.push_back(printable(
      fmt::format("Several benchmarks have one name: {}. They are numbered and matched in the order of their rows.",
                  first_and_more(shared.front(), shared.size()))));
}

Report ReportBuilder::finish() && {
  number_namesakes();
  if (lines_left_out_ > 0) {
    report_.warnings.push_back(
        fmt::format("Left out, as unreadable results: {}.", first_and_more(first_left_out_, lines_left_out_)));
  }
  std::map<std::string, std::set<std::string>> scopes;
  for (const Entry& entry : entries_) scopes[entry.score.name].insert(entry.score.scope);
  for (Entry& entry : entries_) {
    Score& score = report_.scores.emplace_back(std::move(entry.score));
    if (scopes[score.name].size() > 1) score.params["in"] = score.scope;
    score.values.clear();
    if (!score.error.empty()) continue;
    const bool several = entry.values_by_process.size() > 1;
    for (auto& run : entry.values_by_process) {
      append_run(score.values, std::move(run.second), several && score.within_process);
    }
    if (several) score.within_process = false;
  }
  return std::move(report_);
}

Score secondary_of(const Score& main, std::string metric, Score measured) {
  measured.name = main.name;
  measured.short_name = main.short_name;
  measured.scope = main.scope;
  measured.params = main.params;
  measured.settings = main.settings;
  measured.metric = std::move(metric);
  measured.secondary = true;
  return measured;
}

}  // namespace whyslow::results
