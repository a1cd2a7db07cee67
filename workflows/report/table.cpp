#include "workflows/report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "support/phrases.h"
#include "support/text.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/ranking.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

std::string title_without_parameters(const Case& entry) {
  return case_title({.name = entry.name, .metric = entry.metric, .phase = entry.phase});
}

std::string tabulate_score(const Case& entry, const std::optional<SideScores>& side) {
  const std::string score = describe_score(side, entry.unit);
  // Every time is stored as ns/op, but another metric, such as a latency, is no cost of one operation.
  const bool is_per_operation = entry.unit == "ns/op" && entry.metric == "time";
  return score + (!score.empty() && side->status == Status::ok && is_per_operation ? "/op" : "");
}

std::string larger_spread(const Case& entry) {
  std::optional<double> spread;
  for (const auto* side : {&entry.base, &entry.head}) {
    if (*side && (*side)->samples.size() > 1) spread = std::max(spread.value_or(0), (*side)->spread);
  }
  return spread ? "±" + format_percent(*spread) : "";
}

// In words: under the name of a quantity, a sign would be read as more or less, and not as better or worse.
std::string usage_change(const Case& entry, const std::string& key) {
  if (entry.secondary || !entry.base || !entry.head || !entry.base->usage.contains(key) ||
      !entry.head->usage.contains(key))
    return "";
  const double base = entry.base->usage.at(key);
  return base > 0 ? tabulate_change(
                        {.unit = "", .direction_assumed = true, .improvement = 1 - entry.head->usage.at(key) / base})
                  : "";
}

// A harness that runs for a fixed time uses as much CPU time however slow an operation becomes.
std::string cpu_time_change(const Case& entry) {
  const auto operations = [](const std::optional<SideScores>& side) {
    return side && side->usage.contains("operations") ? side->usage.at("operations") : NAN;
  };
  const bool is_of_process = entry.head && entry.head->usage.contains("peak_memory");
  if (has_modes(entry) || (is_of_process && operations(entry.base) != operations(entry.head))) return "";
  return usage_change(entry, "cpu_time");
}

std::string without_figures(std::string_view note) {
  return fmt::to_string(fmt::join(split(note, "0123456789."), "#"));
}

}  // namespace

std::string list_parameters(const Case& entry) {
  std::string list;
  for (const auto& [name, value] : entry.params) list += fmt::format("{}{}={}", list.empty() ? "" : " ", name, value);
  return list;
}

std::vector<std::string> head_names(const Result& result) {
  std::vector<const SideDescription*> heads;
  for (const SideDescription& side : result.sides) {
    if (side.name != "base") heads.push_back(&side);
  }
  std::vector<std::string> names(result.cases.size());
  std::map<std::string, size_t> seen;
  for (size_t at = 0; at < names.size() && heads.size() > 1; ++at) {
    // A case comes once for each head, in the order of the heads.
    const Case& entry = result.cases[at];
    const SideDescription* head = heads[seen[case_title(entry)]++ % heads.size()];
    if (entry.head && entry.head->commit != head->commit) {
      const auto other = std::ranges::find(heads, entry.head->commit, &SideDescription::commit);
      if (other != heads.end()) head = *other;
    }
    names[at] = describe_side(*head);
  }
  return names;
}

std::string title_at(const std::string& title, const std::string& head) {
  return head.empty() ? title : title + " at " + head;
}

std::vector<Column> case_table(const Result& result) {
  const bool compared = std::ranges::any_of(result.cases, [](const Case& entry) { return entry.base.has_value(); });
  std::vector<Column> columns;
  const auto add = [&](Column column, const std::function<std::string(const Case&)>& cell) {
    for (const Case& entry : result.cases) column.cells.push_back(cell(entry));
    if (!std::ranges::all_of(column.cells, &std::string::empty)) columns.push_back(std::move(column));
  };
  const std::vector<std::string> heads = head_names(result);
  add({.heading = "benchmark", .is_name = true}, title_without_parameters);
  add({.heading = "parameters", .is_name = true}, list_parameters);
  add({.heading = "revision", .is_name = true}, [&](const Case& entry) { return heads[&entry - result.cases.data()]; });
  add({"base", true, false, 1}, [](const Case& entry) { return tabulate_score(entry, entry.base); });
  add({compared ? "head" : "score", true}, [](const Case& entry) { return tabulate_score(entry, entry.head); });
  add({"change", true}, tabulate_change);
  add({"interval", true, false, 2}, tabulate_interval);
  add({"spread", true, false, 3}, larger_spread);
  add({"CPU time", true, false, 5}, cpu_time_change);
  add({"memory", true, false, 4}, [](const Case& entry) { return usage_change(entry, "peak_memory"); });
  add({"verdict"}, [](const Case& entry) { return std::string(verdict_word(entry)); });
  return columns;
}

std::vector<std::string> table_notes(const Result& result, std::size_t first_case) {
  constexpr size_t kMostTitles = 3;
  const std::vector<std::string> heads = head_names(result);
  std::vector<std::string> kinds;
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> notes;  // Of each kind: text and title.
  const std::vector<std::string> first_notes =
      first_case > 0 ? case_notes(result.cases.front()) : std::vector<std::string>();
  for (const size_t at : ranked_cases(result)) {
    const Case& entry = result.cases[at];
    if (at < first_case || (entry.secondary && !is_noteworthy(entry))) continue;
    for (const std::string& note : case_notes(entry)) {
      if (std::ranges::count(first_notes, note) > 0) continue;
      auto& alike = notes[without_figures(note)];
      if (alike.empty()) kinds.push_back(without_figures(note));
      alike.emplace_back(note, title_at(case_title(entry), heads[at]));
    }
  }
  std::vector<std::string> lines;
  for (const std::string& kind : kinds) {
    const auto& alike = notes[kind];
    const auto& [note, title] = alike.front();
    const bool are_equal =
        std::ranges::all_of(alike, [&](const auto& other) { return other.first == alike.front().first; });
    if (are_equal && alike.size() == result.cases.size()) {
      lines.push_back(note);
    } else if (alike.size() > kMostTitles) {
      lines.push_back(fmt::format("{} and{} {}: {}", title, are_equal ? "" : ", with other figures,",
                                  count_of(alike.size() - 1, "other case"), note));
    } else if (are_equal) {
      std::string titles;
      for (const auto& each : alike) titles += (titles.empty() ? "" : ", ") + each.second;
      lines.push_back(fmt::format("{}: {}", titles, note));
    } else {
      for (const auto& [text, about] : alike) lines.push_back(fmt::format("{}: {}", about, text));
    }
  }
  return lines;
}

bool has_own_section(const Case& entry) {
  if (entry.secondary) return !entry.explanation.findings.empty();
  return !entry.profiles.empty() || !finding_groups(entry.explanation).empty() || !entry.explanation.remarks.empty();
}

}  // namespace whyslow
