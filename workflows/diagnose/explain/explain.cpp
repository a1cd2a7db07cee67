#include "workflows/diagnose/explain/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "workflows/diagnose/explain/amounts.h"
#include "workflows/diagnose/explain/findings.h"
#include "workflows/diagnose/explain/matched.h"
#include "workflows/diagnose/explain/modes.h"
#include "workflows/diagnose/explain/remarks.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::explain {
namespace {

// Peak memory moves by less with the allocator's arenas and the kernel's huge pages alone.
constexpr double kLeastPeakGrowth = 1.1;
constexpr double kLeastPeakGrowthBytes = 2e6;
constexpr double kLeastAllocationGrowth = 1.25;  // Less is not worth a finding where the time did not change.
constexpr size_t kRunsToKnowAMode = 3;
constexpr double kLeastModeGap = 0.08;  // Profiled runs cannot tell closer modes apart.
// A mode that should have come this often and has not does not occur under the profiler.
constexpr double kRunsToMissAMode = 5;
// Without a verdict, gains and losses may cancel. What is worth reporting then follows from this part of the whole.
constexpr double kLeastScale = 0.1;

bool knows_operations(const Profiled& profiled) {
  return std::ranges::any_of(profiled.summaries,
                             [](const ProfileSummary& summary) { return !summary.operations.empty(); });
}

bool has_timed_out(const std::optional<SideScores>& side) { return side && side->status == Status::timeout; }

// The change in the time of an operation; unset where the scores are not times or rates.
std::optional<Estimate> measured_change(const Case& measured) {
  BothSides<std::vector<double>> times{measured.base->samples, measured.head->samples};
  for (std::vector<double>& side : times) {
    if (side.empty() || !time_per_operation(std::ranges::min(side), measured.unit)) return std::nullopt;
    for (double& score : side) score = time_per_operation(score, measured.unit).value_or(0);
  }
  Estimate change = estimate_change({times}, {});
  const BothSides<double> medians{stats::median(times[kBase]), stats::median(times[kHead])};
  // Outliers can turn the difference of the means against the verdict, and every share with it.
  if (change.delta() * change_in(medians) <= 0) change.mean = medians;
  return change;
}

void explain_time(const Case& measured, bool has_operations, const Matched& matched, Explanation& explanation) {
  const CostTable& table = matched.main_table();
  const bool is_judged = measured.verdict.has_value();
  if (is_judged && !time_changed(measured)) {
    explanation.remarks = remarks_on_time(Breakdown(matched.tables, table, matched.functions, 0), {}, 0);
    return;
  }
  const bool is_cut_short = has_timed_out(measured.base) || has_timed_out(measured.head);
  const bool is_comparable = is_judged && has_operations && table.unit == "nanoseconds";
  const Estimate profiled = table.change();
  const BothSides<double> means = (is_comparable ? measured_change(measured) : std::nullopt).value_or(profiled).mean;
  const double change = change_in(means);
  const double scale =
      is_judged ? change : std::copysign(std::max(std::abs(change), kLeastScale * profiled.cost()), change);
  if (scale == 0) return;

  const Breakdown breakdown(matched.tables, table, matched.functions, scale);
  std::vector<Place> places = changed_places(breakdown);
  // A gain is not believed where the stopped side never got that far, where a side has no samples, where the profiles
  // show no loss for it to offset, or where the time that no sample placed may be that function's.
  const bool shows_change =
      is_judged && profiled.delta() * direction_of(measured) > 0 && std::ranges::min(profiled.mean) > 0;
  const double unplaced = std::abs(table.unplaced[kHead] - table.unplaced[kBase]);
  std::erase_if(places, [&](const Place& place) {
    const double delta = place.change.delta();
    return is_judged && delta * direction_of(measured) < 0 &&
           (is_cut_short || !shows_change || std::abs(delta) - place.margin < unplaced);
  });
  explanation.findings = write_findings(breakdown, places, change, usage_of(measured));
  explanation.base_mean = means[kBase];
  explanation.head_mean = means[kHead];
  explanation.remarks = remarks_on_time(breakdown, explanation.findings, change);
  if (is_judged || !places.empty()) {
    double unexplained = 1;
    for (const Finding& finding : explanation.findings) unexplained -= finding.share;
    explanation.unexplained = unexplained;
  }
  if (is_cut_short) {
    explanation.remarks.push_back(
        fmt::format("the side that timed out was profiled for its first {}: each cost is a lower bound",
                    amount(profiled.cost(), table.unit)));
  }
}

std::vector<Finding> growth_in(const Matched& matched, const CostTable& table, double least_growth) {
  const Estimate whole = table.change();
  if (!table || whole.mean[kHead] < least_growth * whole.mean[kBase] || whole.delta() <= 0) return {};
  const Breakdown breakdown(matched.tables, table, matched.functions, whole.delta());
  return write_findings(breakdown, changed_places(breakdown), whole.delta(), {});
}

void explain_memory(const Case& measured, const Matched& matched, Explanation& explanation) {
  const CostTables& tables = matched.tables;
  if (!tables.time || has_timed_out(measured.base) || has_timed_out(measured.head)) return;
  std::vector<Finding>& findings = explanation.memory_findings;
  const bool heap_grew = tables.peak_bytes.change().delta() >= kLeastPeakGrowthBytes;
  if (heap_grew || peak_memory_grew(measured))
    findings = growth_in(matched, heap_grew ? tables.peak_bytes : tables.mapped_bytes, kLeastPeakGrowth);
  if (findings.empty() && peak_memory_grew(measured) && tables.peak_bytes && !heap_grew) {
    explanation.remarks.emplace_back(
        "peak memory grew, but not in live allocations: look at static data, stacks, mapped files and fragmentation");
  }
  const bool is_told = std::ranges::count(explanation.findings, Mechanism::alloc, &Finding::kind) > 0;
  if (findings.empty() && !is_told) findings = growth_in(matched, tables.bytes, kLeastAllocationGrowth);
}

void explain_modes(const Profiled& profiled, Answer& answer) {
  const auto& [measured, captures, summaries, changes] = profiled;
  const Side side = mode_side(measured).value();
  const Observed observed = observed_on(profiled, side);
  const std::vector<Mode>& measured_modes = (side == kBase ? measured.base : measured.head)->modes;
  const auto runs = runs_by_mode(observed, measured_modes);
  const size_t fewest = std::min(runs[kBase].size(), runs[kHead].size());
  std::vector<std::string>& remarks = answer.explanation.remarks;
  const double rarer_share = std::min(measured_modes.front().share, measured_modes.back().share);
  const bool is_hopeless = fewest == 0 && static_cast<double>(runs[kBase].size()) * rarer_share >= kRunsToMissAMode;
  answer.wants_more_modes = fewest < kRunsToKnowAMode && !is_hopeless;
  if (fewest == 0) {
    if (!runs[kBase].empty())
      remarks.push_back(
          fmt::format("all {} profiled runs of the {} fell into one mode", runs[kBase].size(), name_of(side)));
    return;
  }
  BothSides<Observed> modes{observed, observed};
  for (const size_t mode : {kBase, kHead}) modes[mode].only_runs = runs[mode];
  // Both modes run the same code, so only its text is of use.
  const changes::SourceLines& text = side == kBase ? changes.base_lines : changes.head_lines;
  const changes::Changes same_code{.base_lines = text, .head_lines = text};
  const Matched matched(modes, same_code, {});
  const double gap = matched.tables.time.change().delta();
  if (gap <= 0) return;
  answer.explanation.mode_side = side;
  answer.explanation.mode_runs = {runs[kBase], runs[kHead]};
  const Breakdown breakdown(matched.tables, matched.tables.time, matched.functions, gap);
  std::vector<Finding>& findings = answer.explanation.mode_findings;
  findings = write_findings(breakdown, changed_places(breakdown), gap, {});
  for (Finding& finding : findings) finding.changed = Changed::no;
  if (findings.empty() && !answer.wants_more_modes) {
    remarks.emplace_back("no function tells the slow mode from the fast one: look at the machine's load and frequency");
  }
}

}  // namespace

bool time_changed(const Case& measured) {
  if (!measured.base || !measured.head) return false;
  const bool one_timed_out = has_timed_out(measured.base) != has_timed_out(measured.head) &&
                             (measured.base->status == Status::ok || measured.head->status == Status::ok);
  return one_timed_out || has_changed(measured);
}

bool peak_memory_grew(const Case& measured) {
  Usage usage = usage_of(measured);
  const double before = usage[kBase]["peak_memory"];
  const double after = usage[kHead]["peak_memory"];
  return before > 0 && after >= kLeastPeakGrowth * before && after - before >= kLeastPeakGrowthBytes;
}

std::optional<Side> mode_side(const Case& measured) {
  // Modes that lie close together, or closer than the sides do, are not worth runs of their own.
  const double between_sides =
      time_changed(measured) ? std::abs(std::log(measured.head->median / measured.base->median)) : 0;
  const auto has_modes = [&](const std::optional<SideScores>& side) {
    return side && side->modes.size() > 1 && gap_between(side->modes) >= std::max(kLeastModeGap, between_sides / 2);
  };
  if (has_modes(measured.head)) return kHead;
  return has_modes(measured.base) ? std::optional(kBase) : std::nullopt;
}

Answer explain(const Profiled& profiled) {
  const Case& measured = profiled.measured;
  Answer answer;
  if (measured.base && measured.head) {
    const auto matched = match(profiled);
    answer.explanation.renames = matched->renames;
    if (matched->main_table()) {
      explain_time(profiled.measured, knows_operations(profiled), *matched, answer.explanation);
      explain_memory(measured, *matched, answer.explanation);
    } else if (time_changed(measured)) {
      answer.explanation.unexplained = 1;
      answer.explanation.remarks.emplace_back("there is no profile of both sides to explain the change with");
    }
  }
  if (mode_side(measured)) explain_modes(profiled, answer);
  return answer;
}

}  // namespace whyslow::explain
