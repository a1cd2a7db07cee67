#include "workflows/explain/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "support/text.h"
#include "workflows/explain/findings.h"
#include "workflows/explain/modes.h"
#include "workflows/explain/remarks.h"
#include "workflows/explain/sleeps.h"
#include "workflows/explain/speed.h"
#include "workflows/explain/wording.h"
#include "workflows/stats/summary.h"

namespace whyslow::explain {
namespace {

constexpr double kLeastPeakGrowth = 1.1;
constexpr double kLeastPeakGrowthBytes = 2e6;
constexpr double kLeastAllocationGrowth = 1.25;
constexpr size_t kRunsToKnowAMode = 3;
constexpr double kLeastModeGap = 0.08;

Observed observed_on(const Case& measured, const CaseCaptures& captures, std::string_view side) {
  Observed observed{side == "base" ? &captures.base : &captures.head};
  for (const ProfileSummary& summary : measured.profiles) {
    if (summary.side == side) observed.operations[summary.kind] = summary.operations;
  }
  return observed;
}

Usage usage_of(const Case& measured) {
  return measured.base && measured.head ? Usage{measured.base->usage, measured.head->usage} : Usage{};
}

bool knows_operations(const Case& measured) {
  return std::ranges::any_of(measured.profiles,
                             [](const ProfileSummary& summary) { return !summary.operations.empty(); });
}

bool has_timed_out(const std::optional<SideScores>& side) { return side && side->status == Status::timeout; }

// Both sides' profiles and what changed between them, with renamed functions matched.
struct Matched {
  Matched(const BothSides<Observed>& sides, const changes::Changes& changes, std::map<std::string, std::string> known)
      : renames(std::move(known)), books(sides, renames), histories(changes, books.tree, renames) {
    settle_shared_sleeps(books, histories);
  }

  const Ledger& main_ledger() const { return books.time ? books.time : books.bytes; }

  std::map<std::string, std::string> renames;
  Books books;
  Histories histories;
};

std::unique_ptr<Matched> match(const BothSides<Observed>& sides, const changes::Changes& changes) {
  auto matched = std::make_unique<Matched>(sides, changes, renames_in(changes));
  auto guessed = guess_renames(matched->books.tree, matched->main_ledger(), matched->histories);
  if (guessed.empty()) return matched;
  guessed.merge(matched->renames);
  return std::make_unique<Matched>(sides, changes, std::move(guessed));
}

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

bool more_runs_could_help(const Inquiry& inquiry, const std::vector<Blame>& blames) {
  const Estimate whole = inquiry.ledger.change();
  if (whole.margin(0.05) < 0.15 * std::abs(inquiry.change)) return false;
  if (blames.empty()) return true;
  double explained = 0;
  for (const Blame& blame : blames) explained += blame.change.delta();
  if (explained / inquiry.change > 1.5) return true;
  const auto is_most_of = [&](double change) { return explained / change >= 0.7; };
  if (!is_most_of(inquiry.change) && !(whole.stands_out(0.01) && is_most_of(whole.delta()))) return true;
  return blames.front().margin > 0.75 * std::abs(blames.front().change.delta());
}

void explain_time(const Case& measured, Matched& matched, Answer& answer, bool is_fitted = false) {
  const Ledger& ledger = matched.main_ledger();
  Explanation& explanation = answer.explanation;
  const bool is_judged = measured.verdict.has_value();
  if (is_judged && !time_changed(measured)) {
    explanation.remarks = remarks_on_time(Inquiry(matched.books, ledger, matched.histories, 0), {}, {}, {});
    return;
  }
  const bool is_cut_short = has_timed_out(measured.base) || has_timed_out(measured.head);
  const bool is_comparable = is_judged && knows_operations(measured) && ledger.unit == "nanoseconds";
  const std::optional<Estimate> scored = is_comparable ? measured_change(measured) : std::nullopt;
  if (scored) remove_shared_slowdown(matched.books, scored->mean);
  const Estimate profiled = ledger.change();
  const BothSides<double> means = scored.value_or(profiled).mean;
  const double change = change_in(means);
  // Without a verdict, gains and losses may cancel; the size of the whole then says what is worth reporting.
  const double scale = is_judged ? change : std::copysign(std::max(std::abs(change), 0.1 * profiled.cost()), change);
  if (scale == 0) return;

  const Inquiry inquiry(matched.books, ledger, matched.histories, scale);
  std::vector<Blame> blames = assign_blame(inquiry, is_judged);
  if (scored && blames.empty() && !is_fitted && has_sole_account(inquiry, means)) {
    fit_to_scores(matched.books, means);
    return explain_time(measured, matched, answer, true);
  }
  if (scored && is_fitted) {
    for (Blame& blame : blames) blame.margin = std::max(blame.margin, scored->margin(0.05));
  }
  if (is_cut_short) {
    // What the stopped side never reached is no gain.
    std::erase_if(blames, [&](const Blame& blame) { return blame.change.delta() / change < 0; });
  }
  explanation.findings = write_findings(inquiry, blames, change, usage_of(measured));
  explanation.base_mean = means[kBase];
  explanation.head_mean = means[kHead];
  explanation.remarks = remarks_on_time(inquiry, explanation.findings, blames, scored);
  if (is_fitted && !blames.empty()) {
    explanation.remarks.emplace_back(
        "the profiled runs did not show the change, but one place holds nearly all the time on both sides; the size is "
        "that of the measured change");
  }
  if (is_judged || !blames.empty()) {
    double unexplained = 1;
    for (const Finding& finding : explanation.findings) unexplained -= finding.share;
    explanation.unexplained = unexplained;
  }
  if (is_cut_short) {
    explanation.remarks.push_back(
        fmt::format("the side that timed out was profiled for its first {}: each cost is a lower bound",
                    amount(profiled.cost(), ledger.unit)));
  }
  answer.wants_more_runs = is_judged && !is_cut_short && !is_fitted && more_runs_could_help(inquiry, blames);
}

std::vector<Finding> growth_in(const Matched& matched, const Ledger& ledger, double least_growth) {
  const Estimate whole = ledger.change();
  if (!ledger || whole.mean[kHead] < least_growth * whole.mean[kBase] || whole.delta() <= 0) return {};
  const Inquiry inquiry(matched.books, ledger, matched.histories, whole.delta());
  return write_findings(inquiry, assign_blame(inquiry, whole.stands_out(0.05)), whole.delta(), {});
}

void explain_memory(const Case& measured, const Matched& matched, Explanation& explanation) {
  const Books& books = matched.books;
  if (!books.time || has_timed_out(measured.base) || has_timed_out(measured.head)) return;
  std::vector<Finding>& findings = explanation.memory_findings;
  const bool heap_grew = books.peak_bytes.change().delta() >= kLeastPeakGrowthBytes;
  if (heap_grew) findings = growth_in(matched, books.peak_bytes, kLeastPeakGrowth);
  if (findings.empty() && peak_memory_grew(measured)) {
    findings = growth_in(matched, books.mapped_bytes, kLeastPeakGrowth);
    if (findings.empty() && books.peak_bytes && !heap_grew) {
      explanation.remarks.emplace_back(
          "peak memory grew, but not in live allocations: look at static data, stacks, "
          "mapped files and fragmentation");
    }
  }
  const bool is_told = std::ranges::count(explanation.findings, Mechanism::alloc, &Finding::kind) > 0;
  if (findings.empty() && !is_told) findings = growth_in(matched, books.bytes, kLeastAllocationGrowth);
}

void explain_modes(const Case& measured, const CaseCaptures& captures, const changes::Changes& changes,
                   Answer& answer) {
  const std::string_view side = mode_side(measured);
  const Observed observed = observed_on(measured, captures, side);
  const std::vector<Mode>& measured_modes = (side == "base" ? measured.base : measured.head)->modes;
  const auto runs = runs_by_mode(observed, measured_modes);
  const size_t fewest = std::min(runs[kBase].size(), runs[kHead].size());
  std::vector<std::string>& remarks = answer.explanation.remarks;
  // A mode that is still missing after this many runs does not occur under the profiler.
  const double rarer_share = std::min(measured_modes.front().share, measured_modes.back().share);
  const bool is_hopeless = fewest == 0 && static_cast<double>(runs[kBase].size()) * rarer_share >= 5;
  answer.wants_more_modes = fewest < kRunsToKnowAMode && !is_hopeless;
  if (fewest == 0) {
    if (!runs[kBase].empty())
      remarks.push_back(fmt::format("all {} profiled runs of the {} fell into one mode", runs[kBase].size(), side));
    return;
  }
  BothSides<Observed> modes{observed, observed};
  for (const size_t mode : {kBase, kHead}) modes[mode].only_runs = runs[mode];
  // Both modes run the same code, so only its text is of use.
  const changes::SourceLines& text = side == "base" ? changes.base_lines : changes.head_lines;
  const changes::Changes same_code{.base_lines = text, .head_lines = text};
  const Matched matched(modes, same_code, {});
  const double gap = matched.books.time.change().delta();
  if (gap <= 0) return;
  answer.mode_runs = runs;
  const Inquiry inquiry(matched.books, matched.books.time, matched.histories, gap);
  std::vector<Finding>& findings = answer.explanation.mode_findings;
  findings = write_findings(inquiry, assign_blame(inquiry, fewest >= kRunsToKnowAMode), gap, {});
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

std::string_view mode_side(const Case& measured) {
  // Modes that lie close together, or closer than the sides do, are not worth runs of their own.
  const double between_sides =
      time_changed(measured) ? std::abs(std::log(measured.head->median / measured.base->median)) : 0;
  const auto has_modes = [&](const std::optional<SideScores>& side) {
    return side && side->modes.size() > 1 && gap_between(side->modes) >= std::max(kLeastModeGap, between_sides / 2);
  };
  return has_modes(measured.head) ? "head" : has_modes(measured.base) ? "base" : "";
}

Answer explain(const Case& measured, const CaseCaptures& captures, const changes::Changes& changes) {
  Answer answer;
  if (measured.base && measured.head) {
    const auto matched =
        match({observed_on(measured, captures, "base"), observed_on(measured, captures, "head")}, changes);
    answer.explanation.renames = matched->renames;
    if (matched->main_ledger()) {
      explain_time(measured, *matched, answer);
      explain_memory(measured, *matched, answer.explanation);
    } else if (time_changed(measured)) {
      answer.explanation.unexplained = 1;
      answer.explanation.remarks.emplace_back("there is no profile of both sides to explain the change with");
    }
  }
  if (!mode_side(measured).empty()) explain_modes(measured, captures, changes, answer);
  return answer;
}

}  // namespace whyslow::explain
