#include "workflows/report/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamegraph/names.h"
#include "support/phrases.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

std::string name_in_sentence(std::string_view name) {
  return flamegraph::shorten_to(flamegraph::short_name(name), 100);
}

int urgency(const Case& entry) {
  if (entry.direction_assumed && has_changed(entry)) return 1;
  return std::array{3, 0, 4, 2, 0}[index(entry.verdict.value_or(Verdict::unchanged))];
}

std::string compared_sentence(const Result& result, size_t at) {
  const Case& entry = result.cases[at];
  const std::string title =
      title_at(name_in_sentence(case_title(entry)), flamegraph::shorten_to(head_names(result)[at], 100));
  if (!entry.improvement) {
    return fmt::format("{} could not be compared: base {}, head {}.", title, describe_score(entry.base, entry.unit),
                       describe_score(entry.head, entry.unit));
  }
  const std::string estimate = describe_estimate(entry);
  if (entry.lower_bound) {
    const bool in_head = entry.head->status == Status::timeout;
    return fmt::format("{} is {}, as the {} timed out{}.", title, estimate, in_head ? "head" : "base",
                       headline_clause(entry.explanation.findings));
  }
  if (entry.verdict == Verdict::unchanged) {
    return fmt::format("{} is unchanged: any difference is within {:g}%.", title, 100 * result.threshold);
  }
  if (has_changed(entry))
    return fmt::format("{} is {}{}.", title, estimate, headline_clause(entry.explanation.findings));
  if (entry.interval) return fmt::format("{} is inconclusive: it looks {}.", title, estimate);
  return fmt::format("{} looks {}, which may be noise{}.", title, estimate,
                     headline_clause(entry.explanation.findings));
}

std::string one_sided_sentence(const Run& run, size_t index) {
  const Case& entry = run.result.cases[index];
  std::string sentence = name_in_sentence(case_title(entry));
  const std::optional<SideScores>& side = entry.head ? entry.head : entry.base;
  if (const std::string score = describe_score(side, entry.unit); !score.empty()) sentence += ": " + score;
  if (!entry.explanation.mode_findings.empty()) {
    return fmt::format("{}; its slow runs lose their time in {}.", sentence,
                       name_in_sentence(entry.explanation.mode_findings.front().function));
  }
  const std::vector<HotSpots> kinds = hot_spots(run, index);
  if (kinds.empty()) return sentence + ".";
  const HotSpot& top = kinds.front().spots.front();
  return fmt::format("{}{} {} of its {} is in {}.", sentence, describe_score(side, entry.unit).empty() ? ":" : ";",
                     format_percent(top.share), kinds.front().what, name_in_sentence(top.function));
}

}  // namespace

std::string count_verdicts(const Result& result) {
  std::vector<std::string> counts;
  for (const std::string_view word : {"failed", "regressed", "improved", "changed", "inconclusive", "unchanged"}) {
    const auto count = std::ranges::count(result.cases, word, verdict_word);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, word));
  }
  return fmt::to_string(fmt::join(counts, ", "));
}

std::size_t count_main_cases(const Result& result) { return std::ranges::count(result.cases, false, &Case::secondary); }

std::size_t leading_case(const Result& result) {
  const auto weight = [](const Case& entry) {
    const double size = urgency(entry) > 0 ? std::abs(entry.improvement.value_or(0)) : 0;
    return std::tuple(urgency(entry), !entry.secondary, !entry.profiles.empty(), size);
  };
  return std::ranges::max_element(result.cases, {}, weight) - result.cases.begin();
}

std::string headline(const Run& run) {
  const Result& result = run.result;
  std::string culprit;
  if (result.culprits) {
    std::vector<std::string> commits;
    for (const Culprit& found : *result.culprits) {
      commits.push_back(found.commit.empty() ? "the uncommitted changes" : short_commit(found.commit));
    }
    culprit = commits.empty() ? "No commit is to blame. "
                              : fmt::format("The change came with {}. ", fmt::join(commits, " and "));
  }
  if (result.cases.empty()) return culprit.empty() ? "No case was measured." : culprit;

  const size_t leading = leading_case(result);
  const Case& chosen = result.cases[leading];
  const bool compared = chosen.base && chosen.head;
  if (count_main_cases(result) == 1) {
    if (compared) return culprit + compared_sentence(result, leading);
    if (chosen.explanation.findings.empty()) return culprit + one_sided_sentence(run, leading);
    return culprit + name_in_sentence(case_title(chosen)) + headline_clause(chosen.explanation.findings) + ".";
  }
  const std::string verdicts = count_verdicts(result);
  const size_t further = result.cases.size() - count_main_cases(result);
  const std::string counts = count_of(count_main_cases(result), "case") +
                             (further > 0 ? " and " + count_of(further, "further score") : "") +
                             (verdicts.empty() ? "." : ": " + verdicts + ".");
  return culprit + counts + (compared && urgency(chosen) > 0 ? " " + compared_sentence(result, leading) : "");
}

}  // namespace whyslow
