#include "workflows/report/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamegraph/labels.h"
#include "support/columns.h"
#include "support/phrases.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/ranking.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

std::string name_in_sentence(std::string_view name) { return shorten_to(flamegraph::short_name(name), 100); }

bool measures_memory(const Case& entry) {
  return entry.better == Better::lower && !entry.direction_assumed &&
         starts_with_any(entry.unit, {"bytes", "B/", "allocs"});
}

// "its peak memory went from 7.00 MB to 45.0 MB and its B/op is 3.0 times higher"
std::string memory_clause(const Result& result, size_t at) {
  const Case& entry = result.cases[at];
  std::vector<std::string> parts;
  if (!entry.memory_changes.empty()) {
    // One is enough for a headline, and growth comes first.
    const MemoryChange& change = *std::ranges::max_element(entry.memory_changes, {},
                                                           [](const MemoryChange& one) { return one.head > one.base; });
    parts.push_back(fmt::format("its {} went from {} to {}", replace_all(change.metric, "_", " "),
                                format_memory(change, change.base), format_memory(change, change.head)));
  }
  for (const Case& further : entry.secondary ? std::span<const Case>() : further_scores(result, at)) {
    if (further.verdict == Verdict::regressed && measures_memory(further))
      parts.push_back(fmt::format("its {} is {}", name_in_sentence(further.metric), describe_change(further)));
  }
  if (parts.empty()) return "";
  return fmt::format("{}{}", fmt::join(parts, " and "), headline_clause(entry.explanation.memory_findings));
}

// By the rule of three, n runs miss what happens in 3 of n only one time in twenty.
std::string unseen_clause(const Case& entry) {
  const size_t one_in = entry.head->samples.size() / 3;
  if (one_in < 2 || entry.head->within_process) return "";
  return fmt::format(", and a slowdown in fewer than 1 run of {} could go unseen", one_in);
}

// Without its subject and its full stop.
std::string score_clause(const Result& result, const Case& entry) {
  if (entry.scoring == Scoring::not_measured) {
    return entry.verdict == Verdict::unchanged ? "is unchanged: nothing that it executes or reads differs"
                                               : "was not measured: the total budget ended first";
  }
  if (sides_failed_alike(entry)) return "failed on both sides";
  if (!entry.improvement) {
    return fmt::format("could not be compared: base {}, head {}", describe_score(entry.base, entry.unit),
                       describe_score(entry.head, entry.unit));
  }
  const std::string estimate = describe_estimate(entry);
  const std::string cause = headline_clause(entry.explanation.findings);
  if (entry.lower_bound) {
    const bool in_head = entry.head->status == Status::timeout;
    return fmt::format("is {}, as the {} timed out{}", estimate, in_head ? "head" : "base", cause);
  }
  if (entry.verdict == Verdict::unchanged)
    return fmt::format("is unchanged: its usual run differs by at most {:g}%{}", 100 * result.threshold,
                       unseen_clause(entry));
  if (has_changed(entry)) return fmt::format("is {}{}", estimate, cause);
  if (entry.interval) return fmt::format("is inconclusive: it looks {}", estimate);
  return fmt::format("looks {}, which may be noise{}", estimate, cause);
}

std::string compared_sentence(const Result& result, size_t at, const std::string& head) {
  const Case& entry = result.cases[at];
  const std::string title = title_at(name_in_sentence(case_title(entry)), shorten_to(head, 100));
  const std::string memory = memory_clause(result, at);
  if (!memory.empty() && entry.verdict == Verdict::unchanged)
    return fmt::format("{} is unchanged in {}, but {}.", title, is_speed(entry) ? "speed" : "its score", memory);
  return fmt::format("{} {}.{}", title, score_clause(result, entry), memory.empty() ? "" : " Also, " + memory + ".");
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

// What ended the run, or the commits that a bisection found.
std::string opening(const Result& result) {
  if (const std::vector<std::string_view> lines = split(result.error, "\n"); !lines.empty())
    return fmt::format("The run failed: {}. ", trim(shorten_to(lines.front(), 200), " .:"));
  if (result.unfinished) return "The run was cut short, and has only the cases so far. ";
  if (!result.culprits) return "";
  std::vector<std::string> commits;
  for (const Culprit& found : *result.culprits) {
    commits.push_back(found.commit.empty() ? "the uncommitted changes" : short_commit(found.commit));
  }
  return commits.empty() ? "No commit is to blame. "
                         : fmt::format("The change came with {}. ", fmt::join(commits, " and "));
}

}  // namespace

std::string count_verdicts(const Result& result) {
  std::vector<std::string> counts;
  for (const std::string_view word : {"failed", "regressed", "improved", "changed", "inconclusive", "unchanged",
                                      "base only", "head only", "skipped"}) {
    const auto count = std::ranges::count(result.cases, word, verdict_word);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, word));
  }
  const auto hungrier = std::ranges::count_if(result.cases, memory_grew);
  return fmt::format("{}{}", fmt::join(counts, ", "), hungrier > 0 ? fmt::format("; memory grew in {}", hungrier) : "");
}

std::size_t count_main_cases(const Result& result) { return std::ranges::count(result.cases, false, &Case::secondary); }

std::string case_sentence(const Run& run, std::size_t at, const std::string& head) {
  const Case& entry = run.result.cases[at];
  if ((entry.base && entry.head) || entry.scoring == Scoring::not_measured)
    return compared_sentence(run.result, at, head);
  if (entry.explanation.findings.empty()) return one_sided_sentence(run, at);
  return name_in_sentence(case_title(entry)) + headline_clause(entry.explanation.findings) + ".";
}

std::string headline(const Run& run) {
  const Result& result = run.result;
  const std::string first = opening(result);
  if (result.cases.empty()) return first.empty() ? "No case was measured." : std::string(trim(first));

  size_t leading = ranked_cases(result).front();
  const bool has_news = is_noteworthy(result.cases[leading]);
  // Growth in a further score of memory is told with the speed of its case.
  if (result.cases[leading].verdict == Verdict::regressed && measures_memory(result.cases[leading])) {
    while (leading > 0 && result.cases[leading].secondary) --leading;
  }
  const std::string sentence = case_sentence(run, leading, head_names(result)[leading]);
  if (count_main_cases(result) == 1) return first + sentence;
  const std::string verdicts = count_verdicts(result);
  const size_t further = result.cases.size() - count_main_cases(result);
  const std::string counts = count_of(count_main_cases(result), "case") +
                             (further > 0 ? " and " + count_of(further, "further score") : "") +
                             (verdicts.empty() ? "." : ": " + verdicts + ".");
  return first + counts + (has_news ? " " + sentence : "");
}

}  // namespace whyslow
