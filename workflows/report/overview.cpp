#include "workflows/report/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/columns.h"
#include "support/phrases.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/ranking.h"
#include "workflows/report/table.h"

namespace whyslow {
namespace {

// What a reader takes in at a glance. The table has the rest.
constexpr size_t kMostNamed = 3;
constexpr size_t kMostEdits = 5;
constexpr size_t kLongestTitle = 60;

std::string first_few(std::vector<std::string> names) {
  const size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - more);
  return fmt::format("{}{}", fmt::join(names, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string geometric_mean(const Result& result) {
  double sum = 0;
  size_t count = 0;
  for (const Case& entry : result.cases) {
    const bool is_known = entry.improvement || entry.verdict == Verdict::unchanged;
    if (entry.secondary || !is_speed(entry) || entry.direction_assumed || !is_known || has_failed(entry)) continue;
    if (!std::isfinite(log_worsening(entry))) continue;
    sum += log_worsening(entry);
    ++count;
  }
  if (count < 2) return "";
  return fmt::format("Geometric mean of {} cases: {}.", count,
                     describe_change({.improvement = -std::expm1(sum / static_cast<double>(count))}));
}

class Overview {
 public:
  explicit Overview(const Result& result)
      : result_(result), heads_(head_names(result)), ranked_(ranked_cases(result)) {}

  std::vector<std::string> sentences() const {
    std::vector<std::string> all;
    if (ranked_families(result_).size() > 1) {
      // Several heads have no common mean.
      all = {heads_.front().empty() ? geometric_mean(result_) : "", worst()};
      std::ranges::move(cases_by_edit(), std::back_inserter(all));
    }
    std::ranges::move(tripped_gates(), std::back_inserter(all));
    std::erase(all, "");
    return all;
  }

 private:
  std::string title(size_t at) const {
    return title_at(shorten_to(case_title(result_.cases[at]), kLongestTitle), heads_[at]);
  }

  std::string worst() const {
    std::vector<std::string> named;
    for (const size_t at : ranked_) {
      const Case& entry = result_.cases[at];
      if (verdict_word(entry) == "regressed")
        named.push_back(fmt::format("{} ({})", title(at), describe_change(entry)));
    }
    return named.size() > 1 ? fmt::format("The worst: {}.", first_few(named)) : "";
  }

  std::vector<std::string> cases_by_edit() const {
    std::vector<std::string> edits;
    std::map<std::string, std::vector<std::string>> titles;
    for (const size_t at : ranked_) {
      for (const Finding& finding : result_.cases[at].explanation.findings) {
        if (!finding.cause || finding.share <= 0 || result_.cases[at].secondary) continue;
        const std::string edit = fmt::format("The edit at {} ({})", place_of(finding), describe_certainty(finding));
        if (!titles.contains(edit)) edits.push_back(edit);
        titles[edit].push_back(title(at));
      }
    }
    const size_t more = edits.size() - std::min(edits.size(), kMostEdits);
    edits.resize(edits.size() - more);
    for (std::string& edit : edits) edit += fmt::format(": {}.", first_few(titles[edit]));
    if (more > 0) edits.push_back(fmt::format("And {}.", count_of(more, "more edit")));
    return edits;
  }

  std::vector<std::string> tripped_gates() const {
    std::vector<std::string> tripped;
    if (result_.gate == std::vector{Gate::time}) return tripped;
    for (const Gate gate : result_.gate) {
      std::vector<std::string> named;
      for (const size_t at : ranked_) {
        if (std::ranges::count(result_.cases[at].would_trip, gate) > 0) named.push_back(title(at));
      }
      if (!named.empty()) tripped.push_back(fmt::format("--gate {} fails for {}.", name_of(gate), first_few(named)));
    }
    return tripped;
  }

  const Result& result_;
  const std::vector<std::string> heads_;
  const std::vector<size_t> ranked_;
};

}  // namespace

std::vector<std::string> overview(const Result& result) { return Overview(result).sentences(); }

}  // namespace whyslow
