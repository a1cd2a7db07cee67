#include "workflows/measure/verdict_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/text.h"
#include "workflows/measure/stats/sequence.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow {
namespace {

// Just over a time that a person would choose, with output that varies as a count of iterations would.
bool seems_to_run_for_fixed_time(const SideRuns& runs) {
  constexpr double kStartUpNs = 5e6;
  const double usual = runs.usual_ns();
  const double step = usual < 1e9 ? 1e8 : 5e8;
  return runs.outputs.size() > 1 && usual > step && std::fmod(usual, step) < kStartUpNs + usual / 200;
}

// A kind of usage, where it clearly changed by more than the least part and the least amount.
std::optional<MemoryChange> changed_usage(const std::string& name, const SideRuns& base, const SideRuns& head,
                                          double least, double error_rate) {
  if (!base.usage.contains(name) || !head.usage.contains(name)) return std::nullopt;
  const Case usage =
      stats::judge(base.usage.at(name), head.usage.at(name), Better::lower, {kLeastUsageChange, error_rate});
  if (!has_changed(usage) || std::abs(usage.head->median - usage.base->median) < least) return std::nullopt;
  return MemoryChange{name, usage.base->median, usage.head->median, *usage.interval};
}

std::string as_option_value(Seconds time) {
  constexpr double kLongestInSeconds = 120;
  return time.count() <= kLongestInSeconds ? fmt::format("{:.0f}s", std::ceil(time.count()))
                                           : fmt::format("{:.0f}m", std::ceil(time.count() / 60));
}

}  // namespace

void refuse_unlike_scores(Case& entry, const SideRuns& base, const SideRuns& head) {
  if (entry.improvement && base.scored_by != head.scored_by) stats::withdraw_verdict(entry);
}

void refuse_unequal_counts(Case& entry, const SideRuns& base, const SideRuns& head, double threshold) {
  if (!entry.interval || entry.verdict == Verdict::inconclusive || base.iterations.empty() || head.iterations.empty())
    return;
  const Case counts = stats::judge(base.iterations, head.iterations, Better::lower, {threshold});
  if (!has_changed(counts)) return;
  // The logarithms of the least and the most factor between the sides.
  const auto factors = [](const Case& judged) {
    std::array<double, 2> sizes = *judged.interval;
    for (double& size : sizes) size = std::abs(std::log1p(judged.better == Better::lower ? -size : size));
    std::ranges::sort(sizes);
    return sizes;
  };
  const auto [fewest, most] = factors(counts);
  // Sides that fill the same time have fewer iterations where they are slower, which cannot make them so.
  const bool could_explain =
      counts.verdict == entry.verdict ? std::midpoint(fewest, most) >= factors(entry)[0] : fewest > factors(entry)[1];
  if (has_changed(entry) && !could_explain) return;
  stats::withdraw_verdict(entry);
  if (entry.secondary) return;
  entry.notes.push_back(
      fmt::format("The base ran {} iterations and the head {}, which could cause or hide a change. Give the benchmark "
                  "->Iterations(N), or use Google Benchmark 1.8 or later.",
                  format_count(counts.base->median), format_count(counts.head->median)));
}

void bound_by_timeout(Case& entry, const SideRuns& base, const SideRuns& head) {
  const bool head_timed_out = head.status == Status::timeout;
  const SideScores& finished = head_timed_out ? *entry.base : *entry.head;
  if (head_timed_out == (base.status == Status::timeout) || finished.status != Status::ok || finished.samples.empty() ||
      entry.scoring == Scoring::cpu_time || (entry.unit != "ns/op" && entry.unit != "ops/s")) {
    return;
  }
  const double time_ratio = stats::median(head.without_waits_ns) / stats::median(base.without_waits_ns);
  const double score_ratio = entry.unit == "ns/op" ? time_ratio : 1 / time_ratio;
  (head_timed_out ? entry.head : entry.base)->median =
      finished.median * (head_timed_out ? score_ratio : 1 / score_ratio);
  entry.improvement = entry.better == Better::higher ? score_ratio - 1 : 1 - score_ratio;
  entry.lower_bound = true;
}

void doubt_equal_work(Case& entry, const SideRuns& base, const SideRuns& head, const Benchmark& benchmark) {
  if (entry.verdict == Verdict::improved && benchmark.check.empty() && base.outputs.size() == 1 &&
      head.outputs.size() == 1 && base.outputs != head.outputs) {
    entry.notes.emplace_back("The sides print different output. If the head may be skipping work, give a --check.");
  }
  if (entry.verdict == Verdict::unchanged && head.scored_by == harness::kScoredByProcessTime &&
      seems_to_run_for_fixed_time(base) && seems_to_run_for_fixed_time(head)) {
    entry.verdict = Verdict::inconclusive;
    entry.notes.emplace_back(
        "The program seems to run for a fixed time, and prints no result that whyslow knows. Report its operations "
        "through whyslow.h; or, if its run time is the score, say --harness time.");
  }
}

void doubt_rare_slowdown(Case& entry, double threshold) {
  constexpr std::ptrdiff_t kFewestSlowRuns = 2;  // Any one run can be disturbed.
  if (entry.verdict != Verdict::unchanged || entry.better != Better::lower || !entry.base->outliers.empty()) return;
  const std::vector<double>& head = entry.head->samples;
  const double worst_of_base = std::ranges::max(entry.base->samples);
  const auto slow_runs =
      std::ranges::count_if(entry.head->outliers, [&](int run) { return head[run] > worst_of_base; });
  const double mean_change = stats::mean(head) / stats::mean(entry.base->samples) - 1;
  if (slow_runs < kFewestSlowRuns || !(mean_change > threshold)) return;
  entry.verdict = Verdict::inconclusive;
  entry.notes.push_back(
      fmt::format("The usual run is unchanged, but {} of the head's {} runs were far slower, and none of "
                  "the base's. The mean is {:.0f}% higher.",
                  slow_runs, head.size(), 100 * mean_change));
}

void note_same_work(Case& entry) {
  if (entry.base->status != Status::ok || entry.head->status != Status::ok) return;
  entry.verdict = Verdict::unchanged;
  entry.scoring = Scoring::not_measured;
  entry.together = false;
  entry.notes.emplace_back("Not measured: nothing that it executes or reads differs. --runs N measures it anyway.");
}

void note_short_process(Case& entry, const SideRuns& base, const SideRuns& head) {
  constexpr double kShortestNs = 1e7;
  const double longer = std::max(base.usual_ns(), head.usual_ns());
  if (!entry.improvement || head.scored_by != harness::kScoredByProcessTime || longer >= kShortestNs) return;
  entry.notes.push_back(
      fmt::format("A run takes only {}, the start of the process included. If the benchmark should take longer, see "
                  "its output in logs/.",
                  format_duration(longer)));
}

std::vector<MemoryChange> memory_changes(const SideRuns& base, const SideRuns& head, double error_rate) {
  // A few mapped libraries move the peak by less; and less than one allocation for each operation is the harness's.
  constexpr std::pair<const char*, double> kLeastAmounts[] = {
      {"peak_memory", 1e6}, {"server_peak_memory", 1e6}, {"allocated_bytes", 8}, {"allocations", 0.5}};
  std::vector<MemoryChange> changes;
  for (const auto& [name, least] : kLeastAmounts) {
    if (auto change = changed_usage(name, base, head, least, error_rate)) changes.push_back(*change);
  }
  return changes;
}

void note_usage(Case& entry, const SideRuns& base, const SideRuns& head, double error_rate) {
  constexpr double kLeastNs = 1e7;
  if (!entry.interval) return;
  entry.memory_changes = memory_changes(base, head, error_rate);
  const auto operations = [](const SideRuns& runs) {
    return runs.usage.contains("operations") ? stats::median(runs.usage.at("operations")) : NAN;
  };
  if (has_changed(entry) || operations(base) != operations(head)) return;
  for (const auto& [name, subject] :
       {std::pair{"cpu_time", "CPU time"}, {"server_cpu_time", "The server's CPU time"}}) {
    if (const auto time = changed_usage(name, base, head, kLeastNs, error_rate))
      entry.notes.push_back(
          fmt::format("{} went from {} to {}.", subject, format_duration(time->base), format_duration(time->head)));
  }
}

void note_runs(Case& entry, std::string_view side_name, const SideRuns& runs) {
  for (const auto& [note, count] : runs.notes) {
    entry.notes.push_back(
        fmt::format("In {} of {} runs of the {}, {}.", count, runs.elapsed_ns.size(), side_name, note));
  }
}

void note_resolution(Case& entry, const Benchmark& benchmark, Seconds round, int most_runs) {
  if (entry.verdict != Verdict::inconclusive || !entry.interval || entry.direction_assumed) return;
  const double visible = std::max(benchmark.threshold, ((*entry.interval)[1] - (*entry.interval)[0]) / 2);
  const std::string size = visible < 1 ? fmt::format("{:.{}f}%", visible * 100, visible < 0.1 ? 1 : 0)
                                       : format_count(1 + visible) + " times";
  constexpr double kMeaninglessChange = 100;
  const std::string note = visible < kMeaninglessChange ? fmt::format("A change under {} is lost in this noise.", size)
                                                        : "These runs are too few to show a change.";
  const double needed = stats::runs_to_settle(entry, benchmark.threshold);
  const double step = needed < 500 ? 10 : 100;
  const double runs = std::ceil(needed / step) * step;
  constexpr double kHopelessRuns = 5000;
  constexpr std::chrono::hours kHopelessTime{1};
  if (entry.secondary) {
    entry.notes.push_back(note);
  } else if (entry.base->modes.size() > 1 || entry.head->modes.size() > 1) {
    entry.notes.push_back(note + " The two modes hide smaller ones: remove their cause first.");
  } else if (runs > kHopelessRuns || round * runs > std::max<Seconds>(kHopelessTime, 2 * benchmark.budget)) {
    entry.notes.push_back(note + " Settling it needs a quieter machine or a larger --threshold.");
  } else if (benchmark.runs || runs > most_runs) {
    entry.notes.push_back(
        fmt::format("{} About --runs {:.0f} would settle it, in {}.", note, runs, as_option_value(round * runs)));
  } else {
    entry.notes.push_back(fmt::format("{} About --budget {} would settle it.", note,
                                      as_option_value(std::max(round * runs, 2 * benchmark.budget))));
  }
}

}  // namespace whyslow
