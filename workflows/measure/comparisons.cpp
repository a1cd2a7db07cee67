#include "workflows/measure/comparisons.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "workflows/measure/scoring.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow {
namespace {

using HarnessSettings = std::map<std::string, std::string>;

std::vector<std::string> differences_between(HarnessSettings base, HarnessSettings head) {
  for (const auto& [name, value] : base) head.try_emplace(name, "not set");
  std::vector<std::string> differences;
  for (const auto& [name, value] : head) {
    const std::string& before = base.try_emplace(name, "not set").first->second;
    if (before != value)
      differences.push_back(fmt::format("{} is {} in the base and {} in the head", name, before, value));
  }
  return differences;
}

std::string identity_of(const Benchmark& benchmark, const std::string& scored_by, const HarnessSettings& settings) {
  std::string identity = shell_line(benchmark.command);
  if (!benchmark.setup.empty()) identity += "; after " + benchmark.setup;
  if (!scored_by.empty()) identity += "; scored by " + scored_by;
  for (const auto& [name, value] : settings) identity += fmt::format("; {}={}", name, value);
  return identity;
}

bool is_absent(const std::optional<SideScores>& side) { return !side || side->status == Status::missing; }

}  // namespace

double SideRuns::usual_ns() const {
  return elapsed_ns.empty() || status == Status::timeout ? latest_ns : stats::median(elapsed_ns);
}

Comparisons::Comparisons(const Workload& workload)
    : workload_(&workload), filter_(workload.filter), sides_(workload.runners.size()) {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (!workload.runners[side]) sides_[side].status = Status::missing;
  }
}

void Comparisons::add(std::size_t side, const harness::ScoredRun& run, std::optional<int> order) {
  SideRuns& runs = sides_[side];
  const double without_waits_ns = run.outcome.elapsed_ns - processor_wait_of(run);
  const double own_ns = together_ ? without_waits_ns : run.outcome.elapsed_ns;  // As long as it takes alone.
  runs.latest_ns = own_ns;
  runs.status = run.status;
  runs.detail = run.detail;
  if (run.status != Status::ok) {
    runs.without_waits_ns = {without_waits_ns};
    // What it used until then says why it failed, as after a kill for lack of memory.
    if (runs.usage.empty() && run.outcome.elapsed_ns > 0) {
      for (const auto& [name, value] : run.usage) runs.usage[name].push_back(value);
    }
    return;
  }
  runs.scored_by = run.scored_by;
  for (const harness::Score& score : run.scores) {
    Series& all_sides = series_of(score);
    all_sides.knows_timed_part = all_sides.knows_timed_part || score.without_waits.has_value();
    SeriesSide& series = all_sides.sides[side];
    series.settings = score.settings;
    series.settings.insert(run.workload.begin(), run.workload.end());
    SideScores& scores = series.scores;
    if (scores.status == Status::missing || scores.status == Status::ok) {
      scores.status = score.status;
      scores.detail = score.detail;
    }
    if (!order || score.status != Status::ok) continue;
    scores.samples.push_back(score.value);
    series.without_waits.push_back(score.without_waits.value_or(estimate_without_waits(score, run)));
    if (score.by_cpu_time) series.by_cpu_time.push_back(*score.by_cpu_time);
    scores.order.push_back(*order);
  }
  if (!order) return;
  runs.elapsed_ns.push_back(own_ns);
  runs.without_waits_ns.push_back(without_waits_ns);
  for (const auto& [name, value] : run.usage) runs.usage[name].push_back(value);
  for (const std::string& note : run.notes) ++runs.notes[note];
  if (run.iterations) runs.iterations.push_back(static_cast<double>(*run.iterations));
  if (run.output_hash) runs.outputs.insert(*run.output_hash);
}

Comparisons::Series& Comparisons::series_of(const harness::Score& score) {
  const auto [place, is_new] = case_places_.try_emplace({score.of.name, score.of.params}, cases_.size());
  std::vector<Series>& known = is_new ? cases_.emplace_back() : cases_[place->second];
  const auto series = std::ranges::find_if(known, [&](const Series& other) {
    return other.first.metric == score.metric && other.first.phase == score.phase && other.first.unit == score.unit;
  });
  return series != known.end() ? *series : known.emplace_back(Series{score, std::vector<SeriesSide>(sides_.size())});
}

Case Comparisons::case_of(const harness::Score& score) const {
  Case entry{.name = workload_->name,
             .params = workload_->params,
             .metric = score.metric,
             .phase = score.phase,
             .unit = score.unit,
             .better = score.better,
             .direction_assumed = score.direction_assumed,
             .secondary = score.secondary};
  if (!score.of.name.empty()) entry.name = case_name(workload_->benchmark, score.of);
  entry.params.insert(score.of.params.begin(), score.of.params.end());
  return entry;
}

Scoring Comparisons::scoring_of(const Series& series) const {
  const Metric metric = workload_->benchmark.metric;
  if (series.first.metric == kCpuMetric && metric == Metric::cpu) return Scoring::cpu_time;
  if (series.first.metric == kInstructionsMetric && metric == Metric::instructions) return Scoring::instructions;
  // A client may wait for the processor that its server works on, and that work is not the machine's doing.
  const auto has_unseen_helper = [](const auto& runner) { return runner && runner->habits.uses_outside_server; };
  if (metric == Metric::wall || std::ranges::any_of(workload_->runners, has_unseen_helper)) return Scoring::clock;
  Spreads spreads;
  for (const SeriesSide& side : series.sides) {
    spreads.by_clock.add_side(side.scores.samples);
    spreads.without_waits.add_side(side.without_waits);
    spreads.by_cpu_time.add_side(side.by_cpu_time);
  }
  return choose_scoring(spreads, series.knows_timed_part, together_);
}

SideScores Comparisons::scores_of(const Series& series, std::size_t side, Scoring scoring) const {
  SideScores scores = series.sides[side].scores;
  if (scoring == Scoring::without_waits) scores.samples = series.sides[side].without_waits;
  const SideRuns& runs = sides_[side];
  if (runs.status != Status::ok) {
    scores.status = runs.status;
    scores.detail = runs.detail;
  }
  scores.commit = workload_->commits[side];
  for (const auto& [name, values] : runs.usage) scores.usage[name] = stats::median(values);
  return scores;
}

Comparison Comparisons::comparison_of(const Series& series, std::size_t head) const {
  Comparison comparison{case_of(series.first), head};
  Case& entry = comparison.entry;
  entry.scoring = scoring_of(series);
  entry.together = together_;
  entry.head = scores_of(series, head, *entry.scoring);
  entry.workload = identity_of(workload_->benchmark, sides_[head].scored_by, series.sides[head].settings);
  if (head == 0) return comparison;
  entry.base = scores_of(series, 0, *entry.scoring);
  if (entry.base->status == Status::ok && entry.head->status == Status::ok) {
    comparison.differences = differences_between(series.sides[0].settings, series.sides[head].settings);
  }
  return comparison;
}

std::vector<Comparison> Comparisons::comparisons() const {
  std::vector<Comparison> all;
  for (std::size_t head = std::min<std::size_t>(1, sides_.size() - 1); head < sides_.size(); ++head) {
    for (const std::vector<Series>& metrics : cases_) {
      bool main_has_scores = true;
      for (const Series& series : metrics) {
        Comparison comparison = comparison_of(series, head);
        const Case& entry = comparison.entry;
        if (!filter_.passes(entry.name, entry.params) || (is_absent(entry.base) && is_absent(entry.head))) continue;
        if (!entry.secondary) {
          main_has_scores = entry.head->status == Status::ok && (!entry.base || entry.base->status == Status::ok);
        }
        if (!entry.secondary || main_has_scores) all.push_back(std::move(comparison));
      }
    }
    if (!cases_.empty()) continue;
    // No side gave a score, so the workload itself is the case.
    Comparison failed = comparison_of({{}, std::vector<SeriesSide>(sides_.size())}, head);
    if (!is_absent(failed.entry.base) || !is_absent(failed.entry.head)) all.push_back(std::move(failed));
  }
  return all;
}

}  // namespace whyslow
