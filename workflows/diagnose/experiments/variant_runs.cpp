#include "workflows/diagnose/experiments/variant_runs.h"

#include <algorithm>
#include <cmath>

#include "workflows/diagnose/experiments/edit_search.h"
#include "workflows/diagnose/experiments/paired_runs.h"
#include "workflows/diagnose/profiles/profiled_runs.h"
#include "workflows/measure/sides.h"
#include "workflows/measure/stats/sequence.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::diagnose {
namespace {

// A variant is code that nobody wrote. It gets what the dearer side takes, with room for a busy machine.
constexpr double kRoomToRun = 5;
constexpr Seconds kRoomToStart{2};
constexpr double kRoomForMemory = 2;
constexpr double kLeastMemoryLimit = 256e6;
constexpr double kMemoryToCompile = 4e9;

constexpr double kLeastNoise = 0.01;    // A few runs can agree better than the machine allows.
constexpr double kErrorsToDecide = 3;   // A wrong turn costs the answer, though it confirms nothing wrong.
constexpr int kMostRunsAtLeast = 20;    // The verdict may have been lucky to need few.
constexpr int kLongerProof = 3;         // All the search is lost with an unclear proof.
constexpr double kTooGoodToBeTrue = 2;  // Times faster than both sides.
constexpr double kOvershoot = 0.15;     // Faster than both sides by this much, a variant may be skipping work.

std::string problem_of(Status status, const std::string& detail) {
  return status == Status::timeout ? "it does not end" : "it fails: " + detail;
}

}  // namespace

VariantRuns::VariantRuns(const Target& target, Variants& variants, const Settings& settings)
    : target_(target), variants_(variants), settings_(settings) {
  const Case& measured = target.profiled.measured;
  const bool is_memory = target.quantity == explain::Quantity::peak_memory;
  const bool is_time = !is_memory && time_per_operation(1, measured.unit);
  unit = is_memory ? "bytes" : is_time ? "ns/op" : measured.unit;
  is_inverse_ = !is_memory && !is_time && measured.better == Better::higher;
  for (const SideScores* side : {&*measured.base, &*measured.head}) {
    if (side->status == Status::timeout) cost_at_timeout_ = cost_of(side->median);
  }
  const std::array samples{costs_of(*measured.base, target.source.base_peak_memory),
                           costs_of(*measured.head, target.source.head_peak_memory)};
  for (const std::size_t side : {0, 1})
    costs[side] = samples[side].empty() ? cost_at_timeout_.value_or(0) : stats::median(samples[side]);
  whole = costs;
  if (target.step) costs = target.step->costs;
  noise_ = std::max(stats::robust_deviation(log_ratios(samples[0], samples[1])), kLeastNoise);
  most_runs_ = std::max<int>(kMostRunsAtLeast, 2 * samples[0].size());
  const auto [quick, slow] = std::minmax(target.source.base_run_ns, target.source.head_run_ns);
  run_time_ = Seconds((cost_at_timeout_ ? quick : slow) / 1e9);
}

double VariantRuns::cost_of(double score) const {
  return is_inverse_ ? 1 / score : time_per_operation(score, target_.profiled.measured.unit).value_or(score);
}

std::vector<double> VariantRuns::costs_of(const SideScores& scores, const std::vector<double>& peak_memory) const {
  if (target_.quantity == explain::Quantity::peak_memory) return peak_memory;
  std::vector<double> values = scores.samples;
  for (double& value : values) value = cost_of(value);
  return values;
}

VariantRuns::Runnable VariantRuns::runnable(const revisions::BuiltSide& side) const {
  if (!target_.step && side.tree == variants_.base.tree) return {side, target_.source.base};
  if (!target_.step && side.tree == variants_.head.tree) return {side, target_.source.head};
  SideToRun to_run = side_to_run(side);
  to_run.advice = nullptr;
  double peak = 0;
  for (const auto* peaks : {&target_.source.base_peak_memory, &target_.source.head_peak_memory})
    peak = std::max(peak, peaks->empty() ? 0 : std::ranges::max(*peaks));
  // Listing its cases runs the variant too, and with some harnesses a compiler.
  Runner listing = *target_.source.head;
  listing.set_timeout(variants_.budget.left());
  listing.set_memory_limit(kRoomForMemory * peak + kMemoryToCompile);
  const auto runner = listing.on_side(to_run, logs_ / side.tree);
  runner->set_timeout(std::min(kRoomToRun * run_time_ + kRoomToStart, runner->benchmark().timeout));
  runner->set_memory_limit(std::max(kRoomForMemory * peak, kLeastMemoryLimit));
  return {side, runner};
}

VariantRuns::Batch VariantRuns::run(const std::vector<Runnable>& programs, int rounds) {
  Workload workload = target_.workload;
  workload.benchmark.runs = rounds;
  workload.runners.clear();
  for (const Runnable& program : programs) workload.runners.push_back(program.runner);
  workload.commits.resize(programs.size());
  const Measurement measurement = measure({workload}, {.warm_up = false,
                                                       .first_round = rounds_,
                                                       .quiet = true,
                                                       .report_failures = false,
                                                       .total_budget = variants_.budget.left()});
  rounds_ += rounds;

  const bool sides_print_the_same =
      target_.source.base_output && target_.source.base_output == target_.source.head_output;
  Batch batch{std::vector<std::vector<double>>(programs.size())};
  const auto take = [&](std::size_t program, const SideScores& scores, const std::vector<double>& peak_memory,
                        std::optional<std::size_t> output) {
    if (scores.status == Status::timeout && cost_at_timeout_)
      return batch.costs[program].assign(rounds, *cost_at_timeout_);
    batch.costs[program] = costs_of(scores, peak_memory);
    if (scores.status != Status::ok) {
      batch.problem = problem_of(scores.status, scores.detail);
    } else if (sides_print_the_same && output != target_.source.head_output) {
      batch.problem = "it prints something else than both sides";
    }
  };
  for (std::size_t at = 0; at < measurement.cases.size(); ++at) {
    const Case& entry = measurement.cases[at];
    const CaseSource& source = measurement.sources[at];
    if (case_title(entry) != case_title(target_.profiled.measured) || !entry.base || !entry.head) continue;
    batch.together = entry.together;
    take(0, *entry.base, source.base_peak_memory, source.base_output);
    take(source.head_side, *entry.head, source.head_peak_memory, source.head_output);
  }
  const auto is_scored = [&](const std::vector<double>& values) {
    return std::ssize(values) == rounds && std::ranges::min(values) > 0;
  };
  if (!batch.problem.empty() || std::ranges::all_of(batch.costs, is_scored)) return batch;
  // The first program is known to work, so only the budget can have cut its runs short.
  if (std::ssize(batch.costs.front()) < rounds) throw OutOfTime();
  batch.problem = "it gives no score";
  return batch;
}

std::string VariantRuns::work_left_out(const Runnable& variant) const {
  Case entry = target_.profiled.measured;
  entry.base.reset();
  entry.head->status = Status::ok;
  diagnosis::ProfiledRuns runs(entry, {.head = variant.runner, .head_run_ns = run_time_.count() * 1e9}, settings_,
                               logs_.path());
  // One run clears nearly every variant. To reject one takes more samples.
  std::string function;
  for (const std::size_t count : {std::size_t{1}, 1 + 2 * runs.runs_to_draw()}) {
    runs.profile_time({0, count});
    const diagnosis::CaseProfiles profiles = runs.pooled(entry.phase, {"", variant.side.root});
    function = explain::work_left_out(target_.profiled, {entry, profiles.captures, profiles.summaries, {}});
    if (function.empty()) break;
  }
  return function;
}

VariantRuns::Reading VariantRuns::probe(const std::string& tree, double boundary) {
  const revisions::Variant variant = variants_.build(tree);
  if (variant.timed_out) return {.problem = "its build does not end"};
  if (!variant.side) return {.problem = "it does not build", .build_log = variant.log + '\n'};
  // Beside the cheaper side, whose runs are the quicker.
  const std::size_t cheaper = costs[0] < costs[1] ? 0 : 1;
  std::vector<Runnable> programs{runnable(cheaper == 0 ? variants_.base : variants_.head)};
  try {
    programs.push_back(runnable(*variant.side));
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::benchmark_failed) throw;
    return {.problem = "it does not list its cases", .build_log = failure.what()};
  }
  variants_.budget.require(run_time_);
  const harness::ScoredRun warm_up = programs.back().runner->score();
  if (warm_up.status == Status::timeout && cost_at_timeout_) return {cost_at_timeout_, {}, {}, 1};
  if (warm_up.status != Status::ok) return {.problem = problem_of(warm_up.status, warm_up.detail)};
  PairedRuns pairs;
  double ratio = 0;
  bool is_clear = false;
  while (!is_clear && pairs.count() < most_runs_) {
    const Batch batch = run(programs, std::clamp(pairs.count(), 2, kMostRunsAtLeast));
    if (!batch.problem.empty()) return {.problem = batch.problem};
    pairs.add(batch.costs[0], batch.costs[1]);
    const std::vector<double> ratios = pairs.log_ratios();
    ratio = stats::median(ratios);
    const double error = std::max(noise_, stats::robust_deviation(ratios)) / std::sqrt(pairs.count());
    is_clear = std::abs(ratio - std::log(boundary / costs[cheaper])) > kErrorsToDecide * error;
  }
  Reading reading{costs[cheaper] * std::exp(ratio), {}, {}, pairs.count()};
  // Equal output does not vouch for the work: it may be one word.
  const bool may_skip_work =
      cheaper == 0 ? reading.cost < costs[1] - kLeastCause * (costs[1] - costs[0]) : ratio < -kOvershoot;
  if (!may_skip_work) return reading;
  const bool is_checked = (target_.source.base_output && target_.source.base_output == target_.source.head_output) ||
                          !target_.workload.benchmark.check.empty();
  if (!is_checked && ratio < -std::log(kTooGoodToBeTrue))
    return {.problem = "it is far faster than both sides, and nothing checks its work"};
  const std::string function = work_left_out(programs.back());
  return function.empty() ? reading : Reading{.problem = "it skips the work in " + function + ", which both sides do"};
}

std::optional<VariantRuns::Comparison> VariantRuns::compare(const std::vector<std::string>& trees,
                                                            const std::function<bool(const Comparison&)>& is_settled) {
  std::vector<Runnable> programs;
  for (const std::string& tree : trees) {
    if (!programs.empty() && programs.back().side.tree == tree) continue;
    const revisions::Variant variant = variants_.build(tree);
    if (!variant.side) return std::nullopt;
    programs.push_back(runnable(*variant.side));
  }
  PairedRuns gain;
  PairedRuns rest;
  std::optional<Comparison> comparison;
  for (const stats::Look& look : stats::plan_looks(stats::kErrorBudget).looks) {
    if (look.runs > kLongerProof * most_runs_ || (comparison && is_settled(*comparison))) break;
    const Batch batch = run(programs, look.runs - gain.count());
    if (!batch.problem.empty()) return std::nullopt;
    gain.add(batch.costs[0], batch.costs[1], batch.together);
    rest.add(batch.costs.back(), batch.costs[1], batch.together);
    comparison = {gain.shift(look.error_rate), programs.size() > 2 ? rest.shift(look.error_rate) : stats::Shift(),
                  gain.count()};
  }
  return comparison;
}

}  // namespace whyslow::diagnose
