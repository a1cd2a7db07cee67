#include "collectors/results/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace whyslow::results {

void append_run(std::vector<double>& per_process, std::vector<double> values, bool within_process) {
  if (within_process && !values.empty()) {
    std::ranges::sort(values);
    values = {(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2};
  }
  per_process.insert(per_process.end(), values.begin(), values.end());
}

void ReportBuilder::add(Score row) {
  const auto [found, is_new] = entry_numbers_.emplace(key_of(row), entries_.size());
  if (is_new) entries_.push_back({.score = row});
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

void ReportBuilder::add_distinct(Score row) {
  auto& [process, count] = occurrences_[key_of(row)];
  count = process == process_ ? count + 1 : 1;
  process = process_;
  if (count > 1) row.name += fmt::format(" #{}", count);
  add(std::move(row));
}

Report ReportBuilder::finish() && {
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
