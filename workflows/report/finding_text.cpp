#include "workflows/report/finding_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "flamegraph/labels.h"
#include "support/columns.h"
#include "support/fingerprint.h"
#include "support/phrases.h"
#include "workflows/report/ranking.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

constexpr double kLeastShownShare = 0.005;  // Less would be printed as 0%.

std::string whole_percent(double share) { return fmt::format("{}%", std::lround(100 * share)); }

// Empty unless all the findings have one.
std::vector<std::string_view> confirmed_patches(const Case& entry) {
  std::vector<std::string_view> patches;
  for (const auto* findings : {&entry.explanation.findings, &entry.explanation.memory_findings}) {
    for (const Finding& finding : *findings) {
      if (finding.patch.empty()) return {};
      patches.push_back(finding.patch);
    }
  }
  std::ranges::sort(patches);
  return patches;
}

}  // namespace

std::vector<FindingGroup> finding_groups(const Explanation& explanation) {
  std::vector<FindingGroup> groups;
  const auto add = [&](std::string_view heading, const std::vector<Finding>& findings) {
    groups.push_back({heading, {}});
    for (const Finding& finding : findings) {
      groups.back().rows.push_back(
          {&finding, format_signed_score(finding.delta, finding.unit), whole_percent(finding.share)});
    }
  };
  add("", explanation.findings);
  if (const double share = explanation.unexplained.value_or(0); std::abs(share) >= kLeastShownShare) {
    const std::string unit = explanation.findings.empty() ? "ns/op" : explanation.findings.front().unit;
    const double delta = share * (explanation.head_mean - explanation.base_mean);
    groups.back().rows.push_back({nullptr, format_signed_score(delta, unit), whole_percent(share)});
  }
  add("memory", explanation.memory_findings);
  add("slow runs against fast runs", explanation.mode_findings);
  std::erase_if(groups, [](const FindingGroup& group) { return group.rows.empty(); });
  return groups;
}

std::string place_of(const Finding& finding) {
  return finding.cause ? describe_place(finding.cause->file, finding.cause->line)
                       : describe_place(finding.file, finding.line);
}

std::string describe_certainty(const Finding& finding) {
  const std::string commit =
      finding.cause && !finding.cause->commit.empty() ? " in " + short_commit(finding.cause->commit) : "";
  if (finding.certainty == Certainty::confirmed && finding.cause && finding.cause->head_lacks_commit)
    return "confirmed: the head lacks " + short_commit(finding.cause->commit);
  if (finding.certainty == Certainty::confirmed) return commit.empty() ? "confirmed" : "confirmed," + commit;
  if (finding.certainty == Certainty::suspected)
    return "suspect only, not confirmed" + (commit.empty() ? "" : "; changed" + commit);
  const std::string_view state = finding.changed == Changed::code ? "; only its machine code changed"
                                 : finding.changed == Changed::no ? "; not changed"
                                                                  : "";
  return fmt::format("where the cost shows{}", state);
}

std::string headline_clause(const std::vector<Finding>& findings) {
  if (findings.empty() || findings.front().share <= 0) return "";
  const Finding& top = findings.front();
  const std::string function = shorten_to(flamegraph::short_name(top.function), 100);
  if (top.certainty == Certainty::location)
    return fmt::format("; the cost shows in {}, and no cause is known", function);
  const std::string edit = "the edit at " + place_of(top) + (top.changed == Changed::source ? " in " + function : "");
  if (top.certainty == Certainty::suspected) return fmt::format("; {} is a suspect, not confirmed", edit);
  const auto causes = std::ranges::count(findings, Certainty::confirmed, &Finding::certainty);
  constexpr double kNearlyAll = 0.9;
  const std::string role = causes > 1               ? fmt::format("the largest of {} causes", causes)
                           : top.share < kNearlyAll ? fmt::format("the cause of {} of it", whole_percent(top.share))
                                                    : "the cause";
  return fmt::format("; {} is {}, confirmed by undoing it", role, edit);
}

std::vector<SameCause> same_causes(const Result& result) {
  constexpr size_t kMostNamed = 5;  // A sentence, not a second table.
  std::vector<SameCause> causes(result.cases.size());
  std::map<std::vector<std::string_view>, std::vector<size_t>> by_patches;
  for (const size_t at : ranked_cases(result)) {
    causes[at].first = at;
    if (const auto patches = confirmed_patches(result.cases[at]); !patches.empty()) by_patches[patches].push_back(at);
  }
  for (const auto& [patches, cases] : by_patches) {
    if (cases.size() == 1) continue;
    std::vector<std::string> leading;
    for (const size_t at : std::span(cases).first(std::min(cases.size(), kMostNamed + 1))) {
      const FindingRow row = finding_groups(result.cases[at].explanation).front().rows.front();
      leading.push_back(fmt::format("{} ({}, {})", case_title(result.cases[at]), row.delta, row.share));
    }
    const std::string more =
        cases.size() > leading.size() ? fmt::format(" and {} more", cases.size() - leading.size()) : "";
    for (size_t rank = 0; rank < cases.size(); ++rank) {
      std::vector<std::string> named = leading;
      named.erase(named.begin() + std::min(rank, named.size() - 1));
      causes[cases[rank]] = {cases.front(),
                             fmt::format("the same cause is confirmed for {}{}", fmt::join(named, ", "), more)};
    }
  }
  return causes;
}

fs::path undo_patch_file(const Result& result, const Case& entry) {
  const auto profile =
      std::ranges::find_if(entry.profiles, [](const ProfileSummary& one) { return !one.file.empty(); });
  if (entry.explanation.undo_patch.empty()) return {};
  if (profile != entry.profiles.end()) return fs::path(profile->file).parent_path().parent_path() / "undo.patch";
  // Cases without profiles have no folders of their own.
  return result.cases.size() == 1 ? "undo.patch"
                                  : fmt::format("undo-{:.8}.patch", fingerprint(entry.explanation.undo_patch));
}

}  // namespace whyslow
