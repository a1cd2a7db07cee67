#include "workflows/diagnose/bisect/commit_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/fingerprint.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "workflows/build/same_code.h"
#include "workflows/diagnose/bisect/git_history.h"
#include "workflows/measure/sides.h"

namespace whyslow::bisect {
namespace {

std::string workload_key(const Workload& workload) { return fingerprint(case_title({workload.name, workload.params})); }

std::string short_name(const CommitId& commit) {
  return commit == kUncommitted ? "the working tree" : short_commit(commit);
}

bool ran(const std::optional<SideScores>& side) {
  return side && (side->status == Status::ok || side->status == Status::timeout);
}

// Only the times of the processes can be compared then.
std::optional<Batch> timeout_batch(const Case& entry, const CaseSource& source) {
  if (!ran(entry.base) || !ran(entry.head) || !has_failed(entry)) return std::nullopt;
  return Batch{{source.base_run_ns}, {source.head_run_ns}, true};
}

std::vector<double> costs_of(const Case& entry, const SideScores& side) {
  std::vector<double> costs = side.samples;
  for (double& score : costs) score = entry.better == Better::higher ? 1 / std::max(score, 1e-300) : score;
  return costs;
}

MeasuredPair plan_pair(std::vector<revisions::BuiltSide> sides, const Settings& settings, const fs::path& logs) {
  MeasuredPair pair{std::move(sides)};
  pair.workloads = plan_workloads(settings, {side_to_run(pair.sides[0]), side_to_run(pair.sides[1])}, logs);
  return pair;
}

}  // namespace

std::optional<double> MeasuredPair::real_change(size_t index) const {
  constexpr double kLeastTimeoutChange = 0.2;  // Closer to the limit, noise decides who times out.
  const Case& entry = measurement.cases[index];
  if (const auto batch = timeout_batch(entry, measurement.sources[index])) {
    const double change = std::log(batch->newer.front() / batch->older.front());
    return std::abs(change) > kLeastTimeoutChange ? std::optional(change) : std::nullopt;
  }
  if (!has_changed(entry)) return std::nullopt;
  const double sign = entry.better == Better::lower ? 1 : -1;
  return sign * std::log(std::max(1e-9, 1 - sign * entry.improvement.value_or(0)));
}

Target Target::of(const MeasuredPair& pair, size_t index) {
  return {workload_key(pair.workloads[pair.measurement.sources[index].workload]),
          fingerprint(case_title(pair.measurement.cases[index]))};
}

MeasuredPair measure_ends(const revisions::Sides& ends, const Settings& settings, const fs::path& logs) {
  MeasuredPair pair = plan_pair({ends.base, ends.head}, settings, logs);
  revisions::CodeCheck check;
  if (const auto& runners = pair.workloads.at(0).runners; runners[0] && runners[1]) {
    check = revisions::check_code(ends.base, runners[0]->mapped_code(), ends.head, runners[1]->mapped_code());
  }
  pair.measurement = measure(pair.workloads, {.for_gate = settings.fail_on_regression});
  pair.measurement.warnings.insert(pair.measurement.warnings.begin(), check.warnings.begin(), check.warnings.end());
  return pair;
}

std::string describe_change(double change) {
  const double ratio = std::exp(std::abs(change));
  if (ratio >= 2) return fmt::format("{:.1f} times {}", ratio, change > 0 ? "worse" : "better");
  return fmt::format("{:.1f}% {}", std::abs(std::expm1(change)) * 100, change > 0 ? "worse" : "better");
}

std::optional<MeasuredPair> CommitRuns::plan(const CommitId& older, const CommitId& newer) {
  sampled_.reset();  // Frees its builds for the next ones.
  auto sides = builds_.pair(older, newer);
  if (!sides) return std::nullopt;
  try {
    MeasuredPair pair = plan_pair(std::move(*sides), settings_, logs_);
    std::erase_if(pair.workloads, [&](const Workload& workload) { return workload_key(workload) != target_.workload; });
    return pair;
  } catch (const Failure& failure) {
    progress::note(fmt::format("{} is skipped: {}", short_name(newer), failure.what()));
    return std::nullopt;
  }
}

std::optional<size_t> CommitRuns::target_in(const Measurement& measurement) const {
  const auto& cases = measurement.cases;
  const auto found =
      std::ranges::find(cases, target_.entry, [](const Case& entry) { return fingerprint(case_title(entry)); });
  return found == cases.end() ? std::nullopt : std::optional<size_t>(found - cases.begin());
}

std::optional<Batch> CommitRuns::sample(const CommitId& older, const CommitId& newer) {
  constexpr int kRunsInBatch = 4;
  const bool is_first = !sampled_ || id_of(sampled_->sides[0]) != older || id_of(sampled_->sides[1]) != newer;
  if (is_first) {
    sampled_ = plan(older, newer);
    sampled_rounds_ = 0;
  }
  if (!sampled_) return std::nullopt;
  if (is_first) progress::stage(fmt::format("comparing {} with {}", short_name(newer), short_name(older)));
  for (Workload& workload : sampled_->workloads) workload.benchmark.runs = kRunsInBatch;
  const Measurement measurement =
      measure(sampled_->workloads, {.warm_up = is_first, .first_round = sampled_rounds_, .quiet = true});
  sampled_rounds_ += kRunsInBatch;
  const auto index = target_in(measurement);
  const Case entry = index ? measurement.cases[*index] : Case();
  if (!index || !entry.base || !entry.head || !ran(entry.base) || !ran(entry.head)) {
    progress::note(short_name(newer) + " gives no score, and is skipped");
    return std::nullopt;
  }
  if (auto batch = timeout_batch(entry, measurement.sources[*index])) return batch;
  return Batch{costs_of(entry, *entry.base), costs_of(entry, *entry.head)};
}

std::optional<double> CommitRuns::confirm(const CommitId& older, const CommitId& newer) {
  auto pair = plan(older, newer);
  if (!pair) return std::nullopt;
  progress::stage(fmt::format("verifying {} against {}", short_name(newer), short_name(older)));
  pair->measurement = measure(pair->workloads, {.for_gate = settings_.fail_on_regression, .quiet = true});
  const auto index = target_in(pair->measurement);
  const auto change = index ? pair->real_change(*index) : std::nullopt;
  progress::note(fmt::format("{} is {} {}", short_name(newer),
                             change ? describe_change(*change) + " than" : "not clearly different from",
                             short_name(older)));
  if (change) confirmed_.insert_or_assign({older, newer}, std::move(*pair));
  return change;
}

void CommitRuns::announce(const Span& span, bool has_change, size_t left) {
  progress::note(fmt::format("{} {} the change ({} than {}); {} left", short_name(span.newer),
                             has_change ? "has" : "does not have", describe_change(span.change), short_name(span.older),
                             count_of(left, "commit")));
}

std::optional<MeasuredPair> CommitRuns::measured(const Span& span) {
  const std::pair key(span.older, span.newer);
  if (!confirmed_.contains(key) && !confirm(span.older, span.newer)) return std::nullopt;
  return confirmed_.at(key);
}

}  // namespace whyslow::bisect
