#include "workflows/store/history/trends.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/failure.h"
#include "workflows/measure/settings/case_filter.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/store/history/rerun.h"

namespace whyslow::history {
namespace {

struct Observation {
  std::size_t revision;
  const Record* record;
  const Entry* entry;
};

const std::string& machine_of(const Record& record, const Entry& entry) {
  return entry.machine.empty() ? record.machine : entry.machine;
}

// Each run of uncommitted changes, or of no known commit, is a revision of its own.
std::vector<std::vector<Observation>> gather(const std::vector<Record>& records, std::vector<Revision>& revisions) {
  std::vector<std::vector<Observation>> series;
  absl::flat_hash_map<std::array<std::string_view, 6>, std::size_t> series_numbers;
  absl::flat_hash_map<std::string_view, std::size_t> revision_numbers;
  for (const Record& record : records) {
    const bool is_commit = !record.commit.empty() && record.uncommitted.empty();
    const std::size_t revision =
        is_commit ? revision_numbers.emplace(record.commit, revisions.size()).first->second : revisions.size();
    if (revision == revisions.size()) {
      revisions.push_back({record.commit, record.subject, record.commit_time.empty() ? record.time : record.commit_time,
                           !record.uncommitted.empty()});
    }
    for (const Entry& entry : record.entries) {
      if (entry.status == "skipped") continue;
      const std::array<std::string_view, 6> key{entry.name,   entry.metric,   entry.unit,
                                                entry.better, entry.workload, machine_of(record, entry)};
      const auto [found, is_new] = series_numbers.emplace(key, series.size());
      if (is_new) series.emplace_back();
      series[found->second].push_back({revision, &record, &entry});
    }
  }
  return series;
}

std::optional<double> improvement_between(double before, double after, const Entry& identity) {
  if (before == 0) return std::nullopt;
  return (identity.better == "higher" ? after - before : before - after) / std::abs(before);
}

Change change_at(const Step& step, const Series& series, const std::vector<const Record*>& records) {
  const Record& before = *records[step.earliest - 1];
  const Record& after = *records[step.latest];
  const bool better = (step.after > step.before) == (series.identity.better == "higher");
  Change change{.step = step,
                .last_before = series.revisions[step.earliest - 1],
                .first_after = series.revisions[step.latest],
                .improvement = improvement_between(step.before, step.after, series.identity),
                .verdict = series.identity.better == "unknown" ? "changed"
                           : better                            ? "improved"
                                                               : "regressed"};
  if (!before.commit.empty() && !after.commit.empty() && before.commit != after.commit) {
    change.bisect = bisect_command(before.commit, after.commit, series.identity.name, after.rerun);
  }
  if (!before.compiler.empty() && !after.compiler.empty() && before.compiler != after.compiler) {
    change.note = fmt::format("The compiler changed too, from {} to {}.", before.compiler, after.compiler);
  }
  return change;
}

Series analyse(std::vector<Observation>& observations, double threshold) {
  std::ranges::stable_sort(observations, {}, &Observation::revision);
  Series series{.identity = *observations.back().entry};
  series.identity.machine = machine_of(*observations.back().record, series.identity);
  std::vector<const Record*> records;  // One for each score.
  std::vector<double> medians;         // Of the runs of one revision.
  for (auto seen = observations.begin(); seen != observations.end(); ++seen) {
    if (seen->entry->status == "ok") medians.push_back(seen->entry->median);
    if (seen + 1 != observations.end() && seen[1].revision == seen->revision) continue;
    (medians.empty() ? series.failures : series.revisions).push_back(seen->revision);
    if (medians.empty()) continue;
    series.scores.push_back(stats::median(medians));
    records.push_back(seen->record);
    medians.clear();
  }
  for (const Step& step : find_steps(series.scores, threshold))
    series.changes.push_back(change_at(step, series, records));
  if (const std::span scores = series.scores; scores.size() > 1) {
    const std::size_t few = std::min<std::size_t>(5, scores.size() / 2);
    series.overall =
        improvement_between(stats::median(scores.first(few)), stats::median(scores.last(few)), series.identity);
  }
  return series;
}

}  // namespace

std::string Revision::label() const {
  if (commit.empty()) return time;
  return short_label(commit) + (uncommitted ? "+" : "");
}

std::string Series::title() const {
  return identity.metric == "time" ? identity.name : fmt::format("{} [{}]", identity.name, identity.metric);
}

std::vector<std::pair<std::size_t, const Change*>> changes_newest_first(const Trends& trends) {
  std::vector<std::pair<std::size_t, const Change*>> changes;
  for (std::size_t number = 0; number < trends.series.size(); ++number) {
    for (const Change& change : trends.series[number].changes) changes.emplace_back(number, &change);
  }
  std::ranges::stable_sort(changes, std::greater(), [](const auto& change) { return change.second->first_after; });
  return changes;
}

Trends find_trends(const std::vector<Record>& records, double threshold, const std::string& filter) {
  const CaseFilter wanted(filter);
  Trends trends;
  std::set<std::pair<std::string, std::string>> cases;
  for (std::vector<Observation>& observations : gather(records, trends.revisions)) {
    if (!wanted.passes(observations.front().entry->name, {})) continue;
    Series& series = trends.series.emplace_back(analyse(observations, threshold));
    series.new_workload = !cases.emplace(series.identity.machine, series.title()).second;
  }
  if (trends.series.empty() && !filter.empty()) throw Failure(fmt::format("no case matches --filter '{}'.", filter));
  std::ranges::stable_sort(trends.series, {},
                           [](const Series& series) { return std::string_view(series.identity.machine); });
  return trends;
}

}  // namespace whyslow::history
