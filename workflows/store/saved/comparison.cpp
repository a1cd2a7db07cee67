#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "collectors/results/parameter.h"
#include "collectors/results/results.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/text.h"
#include "workflows/measure/settings/case_filter.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/store/run_folder/run.h"
#include "workflows/store/saved/saved_results.h"
#include "workflows/store/saved/saved_side.h"

namespace whyslow {
namespace {

constexpr std::string_view kNotSet = "not set";

struct CasePair {
  const SavedCase* base = nullptr;
  const SavedCase* head = nullptr;
};

// From strict to loose: "in" is set only where one file needs it, harnesses abbreviate names, and spreadsheets
// rewrite parameters.
std::string matching_key(const SavedCase& saved, int looseness) {
  Case key{.name = looseness < 2 ? saved.entry.name : saved.short_name,
           .params = saved.entry.params,
           .metric = saved.entry.metric,
           .phase = saved.entry.phase};
  if (looseness > 0 && !saved.scope.empty()) key.params.erase("in");
  if (looseness > 3) {
    key.metric = results::canonical_parameter(key.metric);
    for (const auto& [name, value] : std::exchange(key.params, {}))
      key.params[results::canonical_parameter(name)] = results::canonical_parameter(value);
  }
  return case_title(key) + (looseness == 1 || looseness == 2 ? '\n' + saved.scope : "");
}

// In the head's order, then what only the base has.
std::vector<CasePair> match_cases(const SavedSide& base, const SavedSide& head) {
  std::vector<CasePair> pairs;
  pairs.reserve(head.cases.size());
  for (const SavedCase& saved : head.cases) pairs.push_back({.head = &saved});
  std::set<const SavedCase*> matched;
  const int loosest = base.format.ends_with("csv") || head.format.ends_with("csv") ? 4 : 3;
  for (int looseness = 0; looseness <= loosest; ++looseness) {
    std::map<std::string, std::pair<std::vector<const SavedCase*>, std::vector<CasePair*>>> candidates;
    for (const SavedCase& saved : base.cases) {
      if (!matched.contains(&saved)) candidates[matching_key(saved, looseness)].first.push_back(&saved);
    }
    for (CasePair& pair : pairs) {
      if (pair.base == nullptr) candidates[matching_key(*pair.head, looseness)].second.push_back(&pair);
    }
    for (const auto& [key, sides] : candidates) {
      if (sides.first.size() != 1 || sides.second.size() != 1) continue;
      sides.second.front()->base = sides.first.front();
      matched.insert(sides.first.front());
    }
  }
  for (const SavedCase& saved : base.cases) {
    if (!matched.contains(&saved)) pairs.push_back({.base = &saved});
  }
  return pairs;
}

bool was_only_profiled(const SavedSide& side) {
  return std::ranges::all_of(side.cases, [](const SavedCase& saved) {
    return saved.entry.head->status == Status::ok && !has_score(*saved.entry.head);
  });
}

void require_scores(const SavedSide& base, const SavedSide& head) {
  for (const SavedSide* side : {&base, &head}) {
    if (!was_only_profiled(*side)) continue;
    throw Failure(fmt::format("{} holds profiles and no scores. To compare profiles, run: {}",
                              side->description.revision,
                              shell_line({{"whyslow", "diff", base.description.revision, head.description.revision}})));
  }
}

void keep_matching(SavedSide& side, const CaseFilter& filter) {
  std::erase_if(side.cases,
                [&](const SavedCase& saved) { return !filter.passes(saved.entry.name, saved.entry.params); });
}

// Files of one format state the same settings, so there a setting that one side lacks is a difference.
void fill_absent_settings(SavedSide& side, const SavedSide& other) {
  if (side.format != other.format) return;
  Facts absent;
  for (const SavedCase& saved : other.cases) {
    for (const auto& [name, value] : saved.settings) absent[name] = kNotSet;
  }
  for (SavedCase& saved : side.cases) saved.settings.insert(absent.begin(), absent.end());
}

// Where the change is within the rounding of the printed scores, equal numbers are no evidence.
bool is_hidden_by_rounding(const CasePair& pair, const Case& compared, double threshold) {
  const double step = std::max(pair.base->resolution, pair.head->resolution);
  return !compared.secondary && step > threshold * compared.base->median &&
         std::abs(compared.head->median - compared.base->median) <= step * 1.001;
}

bool differ_in(const CasePair& pair, const std::string& setting) {
  const auto value_in = [&](const SavedCase* side) {
    return side->settings.contains(setting) ? side->settings.at(setting) : std::string(kNotSet);
  };
  return value_in(pair.base) != value_in(pair.head);
}

void withhold_verdict(Case& compared, std::string reason) {
  stats::withdraw_verdict(compared);
  compared.notes = {std::move(reason)};
}

Case judge_pair(const CasePair& pair, const stats::Criteria& criteria) {
  const SideScores missing{.status = Status::missing};
  // A row with an error may not give its unit.
  const bool head_tells = pair.base == nullptr || (pair.head != nullptr && pair.head->entry.head->status == Status::ok);
  Case compared = (head_tells ? pair.head : pair.base)->entry;
  compared.base = pair.base != nullptr ? pair.base->entry.head : missing;
  compared.head = pair.head != nullptr ? pair.head->entry.head : missing;
  stats::judge(compared, criteria);
  if (!compared.improvement || pair.base == nullptr || pair.head == nullptr) return compared;
  if (pair.base->entry.unit != compared.unit || pair.base->entry.better != compared.better) {
    withhold_verdict(compared, fmt::format("The base is in '{}' and {} is better, so the sides cannot be compared.",
                                           pair.base->entry.unit, name_of(pair.base->entry.better)));
  } else if (differ_in(pair, results::kNamesakes)) {
    withhold_verdict(
        compared,
        "The sides have different numbers of benchmarks with this name, so their order does not tell which is which.");
  } else if (differ_in(pair, results::kStatistic)) {
    withhold_verdict(compared, "The sides' scores are different statistics. Save the mean on both.");
  } else if (is_hidden_by_rounding(pair, compared, criteria.threshold)) {
    withhold_verdict(
        compared,
        "The scores were printed with too few digits to show a change. Save them as JSON, or in a smaller unit.");
  }
  if (matching_key(*pair.base, 3) != matching_key(*pair.head, 3) && pair.base->entry.params != compared.params) {
    compared.notes.push_back(fmt::format("It is compared with the base's {}.", case_title(pair.base->entry)));
  }
  if (const std::string names = setting_differences(*pair.base, *pair.head); !names.empty() && !compared.secondary) {
    compared.notes.push_back(fmt::format("The sides differ in: {}.", names));
  }
  return compared;
}

std::vector<std::string> warnings_for(const SavedSide& base, const SavedSide& head,
                                      const std::vector<CasePair>& pairs) {
  std::vector<std::string> warnings = base.warnings;
  add_each_once(warnings, head.warnings);
  if (const std::string facts = machine_differences(base, head); !facts.empty()) {
    warnings.push_back(
        fmt::format("The sides differ in {}. A change may come from that, and not from the code.", facts));
  }
  std::set<std::string> settings;
  for (const CasePair& pair : pairs) {
    if (pair.base != nullptr && pair.head != nullptr) settings.insert(setting_differences(*pair.base, *pair.head));
  }
  if (settings.empty())
    warnings.emplace_back("No case is on both sides. Cases are matched by name, mode and parameters.");
  for (const std::string& names : settings) {
    if (!names.empty()) warnings.push_back(fmt::format("The workloads of the sides differ in: {}.", names));
  }
  return warnings;
}

}  // namespace

Result compare_saved(std::span<const fs::path> base_paths, std::span<const fs::path> head_paths, double threshold,
                     const std::string& filter) {
  const CaseFilter pattern(filter);
  SavedSide base = read_saved_side(base_paths);
  SavedSide head = read_saved_side(head_paths);
  require_scores(base, head);
  base.description.name = "base";
  keep_matching(base, pattern);
  keep_matching(head, pattern);
  fill_absent_settings(base, head);
  fill_absent_settings(head, base);
  const std::vector<CasePair> pairs = match_cases(base, head);
  if (pairs.empty()) throw Failure(fmt::format("no case matches --filter '{}'.", filter));

  Result result = start_result("compare", "");
  result.machine = head.machine;
  result.threshold = threshold;
  result.error_budget = stats::kErrorBudget;
  result.sides = {base.description, head.description};
  result.warnings = warnings_for(base, head, pairs);
  const auto judged =
      std::ranges::count_if(pairs, [](const CasePair& pair) { return pair.base != nullptr && pair.head != nullptr; });
  const stats::Criteria criteria{threshold, stats::kErrorBudget / std::max<double>(1, judged)};
  for (const CasePair& pair : pairs) result.cases.push_back(judge_pair(pair, criteria));
  return result;
}

}  // namespace whyslow
