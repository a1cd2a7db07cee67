#include "workflows/diagnose/experiments/conclusions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/phrases.h"
#include "workflows/diagnose/explain/amounts.h"

namespace whyslow::diagnose {
namespace {

constexpr std::size_t kMostHunksShown = 40;  // The patch has them all.

class Conclusions {
 public:
  Conclusions(const EditSearch& search, const Experiments& experiments, const Edits& edits)
      : search_(search), experiments_(experiments), edits_(edits), runs_(experiments.runs) {}

  // Empty without a proof.
  std::vector<Finding> measured_findings() const {
    std::vector<Finding> findings;
    HunkSet undone;
    for (const FoundCause& cause : search_.causes()) {
      findings.push_back(confirmed(cause, undone));
      undone = with(undone, cause.hunks);
    }
    if (experiments_.layout_core) findings.push_back(moved_code(*experiments_.layout_core));
    std::ranges::stable_sort(findings, std::greater(), &Finding::share);
    return findings;
  }

  std::array<double, 2> means() const {
    const std::array<double, 2> costs =
        experiments_.target.step ? runs_.whole : std::array{experiments_.base_cost, runs_.costs[1]};
    return {runs_.shown(costs[0]), runs_.shown(costs[1])};
  }

  // An edit that was cleared is never named.
  void keep_open_suspects(std::vector<Finding>& findings) const {
    const HunkSet open = with({}, search_.open());
    for (Finding& finding : findings) {
      const bool is_open =
          finding.cause && std::ranges::any_of(open, [&](std::size_t hunk) { return holds(hunk, *finding.cause); });
      if (is_open) continue;
      finding.certainty = Certainty::location;
      finding.cause.reset();
      finding.tied.clear();
    }
    // Once the search has narrowed them down, its best suspect is better than none.
    if (findings.empty() || findings.front().cause || open.empty() || experiments_.target.step ||
        open.size() == experiments_.order.size())
      return;
    findings.front().certainty = Certainty::suspected;
    findings.front().cause = edits_.causes_of({search_.open().front()}).front();
  }

  std::string remark_on_the_rest(double rest) const {
    const std::vector<std::size_t> weighty = without(search_.open(), edits_.cosmetic);
    const std::vector<std::size_t>& open = weighty.empty() ? search_.open() : weighty;
    const std::string subject = search_.causes().empty() ? "the cause" : "the cause of the rest";
    const std::string commit = experiments_.target.step ? "; the change came with " + experiments_.head_name() : "";
    if (open.empty() && experiments_.target.step && !search_.causes().empty())
      return "this edit was not undone at the head, as later commits may rewrite it or need it, so there is no patch "
             "for the head; its lines are those "
             "of " +
             experiments_.head_name();
    if (open.empty()) {
      if (std::abs(rest) < kLeastCause || experiments_.layout_core) return "";
      if (!search_.causes().empty()) {
        const Experiments::Effect& last = experiments_.effects.at(search_.causes().back().core);
        if (last.level.low <= experiments_.base_cost && experiments_.base_cost <= last.level.high)
          return "the unexplained part is within the noise of the runs";
        if (rest > 0 && edits_.parts.size() == search_.causes().back().hunks.size())
          return "the rest lies in other commits: whyslow bisect finds them";
        if (rest < 0) return "the other edits together work against the change";
      }
      return fmt::format("no single edit is {}: it is spread over many, or did not show again{}", subject, commit);
    }
    const std::string places = edits_.describe(with({}, open), open);
    return open.size() == 1
               ? fmt::format("not confirmed: {} may be the edit at {}{}", subject, places, commit)
               : fmt::format("not confirmed: {} is one of these {} edits: {}{}", subject, open.size(), places, commit);
  }

 private:
  bool holds(std::size_t hunk, const Cause& cause) const {
    return std::ranges::any_of(edits_.parts[hunk],
                               [&](std::size_t part) { return edits_.changes.edits[part].hunk == cause.hunk; });
  }

  std::string amount(double cost) const { return explain::amount(runs_.shown(cost), runs_.unit); }

  // A finding with the size that the proof measured.
  Finding sized(const HunkSet& core, const HunkSet& profiled) const {
    const Experiments::Effect& effect = experiments_.effects.at(core);
    const auto saved = [&](double cost) { return runs_.shown(effect.before) - runs_.shown(cost); };
    const double share = saved(effect.after.estimate) / (means()[1] - means()[0]);
    std::vector<HunkSet> others;
    for (const FoundCause& cause : search_.causes()) {
      if (cause.core != core) others.push_back(cause.core);
    }
    Finding finding = experiments_.profile_of(profiled, std::min(share, 1.0), others).finding;
    finding.unit = runs_.unit;
    finding.delta = saved(effect.after.estimate);
    finding.interval = {saved(effect.after.low), saved(effect.after.high)};
    std::ranges::sort(finding.interval);
    finding.share = share;
    return finding;
  }

  std::string measurement(const FoundCause& cause, const HunkSet& earlier, double share) const {
    const stats::Shift& level = experiments_.effects.at(cause.core).level;
    const std::string_view verb = runs_.unit == "ns/op" ? "takes" : runs_.unit == "bytes" ? "needs" : "scores";
    std::string text = fmt::format("without this edit{} {} {} {}",
                                   earlier.empty() ? "" : " and " + edits_.describe(earlier, experiments_.order),
                                   experiments_.head_name(), verb, amount(level.estimate));
    if (level.width() > 0 && std::isfinite(level.width()))
      text += fmt::format(" ({} to {})", amount(level.low), amount(level.high));
    // On a busy machine, these runs and those of the verdict may disagree about the base.
    const auto [base, head] = runs_.costs;
    if (!experiments_.target.step && std::abs(experiments_.base_cost - base) >= kLeastCause * std::abs(head - base))
      text += fmt::format(", and in the same runs the base {} {}", verb, amount(experiments_.base_cost));
    const std::size_t others = without(without(experiments_.order, cause.hunks), edits_.cosmetic).size();
    if (others == 0 || search_.causes().size() > 1 || std::abs(share - 1) >= kLeastCause) return text;
    return text + (others == 1 ? "; the other edit makes" : fmt::format("; the other {} edits make", others)) +
           " little difference";
  }

  Finding confirmed(const FoundCause& cause, const HunkSet& earlier) const {
    Finding finding = sized(cause.core, cause.core);
    std::vector<std::size_t> hunks = experiments_.in_order(cause.hunks);
    std::stable_partition(hunks.begin(), hunks.end(), [&](std::size_t hunk) { return cause.core.contains(hunk); });
    const std::size_t first = hunks.front();
    hunks.resize(std::min(hunks.size(), kMostHunksShown));
    finding.tied = edits_.causes_of(hunks);
    finding.cause = finding.tied.front();
    finding.tied.erase(finding.tied.begin());
    finding.certainty = Certainty::confirmed;
    if (!experiments_.target.step) finding.patch = edits_.diff.patch_undoing(cause.hunks);

    std::vector<std::string> sentences{measurement(cause, earlier, finding.share)};
    if (!cause.partner.empty()) {
      const HunkSet other = cause.partner.contains(first) ? without(cause.core, cause.partner) : cause.partner;
      sentences.push_back(
          fmt::format("it acts only together with the edit at {}: undoing either is enough, and the patch undoes both",
                      edits_.describe(other, experiments_.order)));
    } else if (cause.hunks.size() > 1) {
      sentences.push_back(
          fmt::format("it is a group of {} tied hunks, which were undone together; this one is nearest to the cost",
                      cause.hunks.size()));
    }
    if (finding.evidence.empty()) finding.evidence.emplace_back("the profiles do not show where the cost lies");
    finding.evidence.insert(finding.evidence.begin(), sentences.begin(), sentences.end());
    return finding;
  }

  Finding moved_code(const HunkSet& core) const {
    Finding finding = sized(core, {});
    finding.evidence = {
        "code layout: the difference goes when this code is at the same address on both sides, so no edit is to blame"};
    return finding;
  }

  const EditSearch& search_;
  const Experiments& experiments_;
  const Edits& edits_;
  const VariantRuns& runs_;
};

}  // namespace

void conclude(const EditSearch& search, const Experiments& experiments, const Edits& edits, Explanation& explanation) {
  const bool is_score = experiments.target.quantity == explain::Quantity::score;
  std::vector<Finding>& findings = is_score ? explanation.findings : explanation.memory_findings;
  const Conclusions conclusions(search, experiments, edits);
  double rest = 1;
  if (std::vector<Finding> measured = conclusions.measured_findings(); measured.empty()) {
    conclusions.keep_open_suspects(findings);
  } else {
    findings = std::move(measured);
    for (const Finding& finding : findings) rest -= finding.share;
    if (is_score) std::tie(explanation.base_mean, explanation.head_mean) = std::tuple_cat(conclusions.means());
    if (is_score) explanation.unexplained = rest;
  }
  const std::string remark = conclusions.remark_on_the_rest(rest);
  if (!remark.empty()) explanation.remarks.insert(explanation.remarks.begin(), is_score ? remark : "memory: " + remark);
  // Where time and memory share their cause, the profiles' guess about memory must not name another edit.
  if (!is_score || search.causes().empty()) return;
  for (Finding& finding : explanation.memory_findings) {
    const bool is_same =
        finding.cause && std::ranges::any_of(findings, [&](const Finding& found) {
          return found.cause && found.cause->file == finding.cause->file && found.cause->line == finding.cause->line;
        });
    if (is_same) continue;
    finding.certainty = Certainty::location;
    finding.cause.reset();
    finding.tied.clear();
  }
}

}  // namespace whyslow::diagnose
