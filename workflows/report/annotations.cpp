#include "workflows/report/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

struct Annotation {
  double weight = 0;
  std::string command;
};

std::string message_text(std::string_view text) { return replace_all(printable(text), "%", "%25"); }

std::string property_text(std::string_view text) {
  return replace_all(replace_all(message_text(text), ":", "%3A"), ",", "%2C");
}

// The edit where it is known, or else the function. Files outside the repository cannot be annotated.
std::string properties_of(const Finding& finding) {
  const std::string& file = finding.cause ? finding.cause->file : finding.file;
  const int line = finding.cause ? finding.cause->line : finding.line;
  if (file.empty() || file.starts_with('/')) return {};
  return fmt::format("file={},line={},", property_text(file), std::max(line, 1));
}

void annotate_case(const Case& entry, const std::string& head, const std::string& others,
                   std::vector<Annotation>& annotations) {
  constexpr double kLeastShare = 0.1;
  const double loss = log_worsening(entry);
  const std::string title =
      title_at(case_title(entry), head) + (has_failed(entry) ? " failed" : " is " + describe_change(entry));
  const auto add = [&](double share, const std::string& place, const std::string& message) {
    annotations.push_back({has_failed(entry) ? HUGE_VAL : loss * share,
                           fmt::format("::warning {}title={}::{}\n", place, property_text(title), message)});
  };
  const size_t before = annotations.size();
  for (const Finding& finding : entry.explanation.findings) {
    if (finding.share < kLeastShare) continue;
    const std::string_view lead = finding.certainty == Certainty::confirmed ? "Confirmed cause: this edit"
                                  : finding.certainty == Certainty::suspected
                                      ? "Suspect only, not confirmed: this edit may be why the head"
                                      : "No cause is known: here the head";
    std::string message = message_text(
        fmt::format("{} costs {} more{}, {:.0f}% of the change.", lead, format_score(finding.delta, finding.unit),
                    finding.function.empty() ? "" : " (" + finding.function + ")", finding.share * 100));
    for (const std::string& sentence : finding.evidence) message += "%0A" + message_text(sentence);
    if (!others.empty()) message += "%0A" + message_text(others);
    add(finding.share, properties_of(finding), message);
  }
  if (annotations.size() == before) add(1, "", "See the job's summary.");
}

}  // namespace

std::string github_annotations(const Result& result) {
  constexpr size_t kMostWarnings = 10;  // GitHub shows no more from one step.
  std::vector<Annotation> annotations;
  const std::vector<std::string> heads = head_names(result);
  const std::vector<SameCause> causes = same_causes(result);
  for (size_t at = 0; at < result.cases.size(); ++at) {
    const Case& entry = result.cases[at];
    const auto& [first, others] = causes[at];
    const bool is_told =
        first != at && result.cases[first].verdict == Verdict::regressed && !result.cases[first].secondary;
    if (!entry.secondary && !is_told && (entry.verdict == Verdict::regressed || has_failed(entry)))
      annotate_case(entry, heads[at], others, annotations);
  }
  std::ranges::stable_sort(annotations, std::greater(), &Annotation::weight);
  annotations.resize(std::min(annotations.size(), kMostWarnings));
  std::string commands;
  for (const Annotation& annotation : annotations) commands += annotation.command;
  return commands;
}

}  // namespace whyslow
