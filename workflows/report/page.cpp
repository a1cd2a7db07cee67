#include "workflows/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "flamegraph/labels.h"
#include "support/escape.h"
#include "support/text.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/headline.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/overview.h"
#include "workflows/report/ranking.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"

// The page gets result.json as it is, and beside it the words that the other reports use. The types are in
// flamegraph/viewer/src/model/report.ts.
namespace whyslow {
namespace {

template <typename Items, typename Convert>
std::string json_array(const Items& items, Convert convert) {
  std::string json = "[";
  for (const auto& item : items) json += (json.size() > 1 ? "," : "") + convert(item);
  return json + "]";
}

std::string json_strings(const std::vector<std::string>& texts) { return json_array(texts, json_string); }

std::string finding_words(const Finding& finding) {
  // An edit of a data or build file is in no function.
  const bool is_of_file = finding.function.empty() && finding.cause;
  const std::string name = is_of_file ? finding.cause->file : flamegraph::short_name(finding.function);
  return fmt::format(R"({{"name":{},"place":{},"certainty":{}}})", json_string(name), json_string(place_of(finding)),
                     json_string(describe_certainty(finding)));
}

std::string hot_spot_words(const HotSpots& kind) {
  const auto spot_words = [](const HotSpot& spot) {
    return fmt::format(R"({{"function":{},"name":{},"place":{},"cost":{},"share":{},"through":{}}})",
                       json_string(spot.function), json_string(flamegraph::short_name(spot.function)),
                       json_string(spot.place), json_string(spot.cost), std::min(1.0, spot.share),
                       json_string(spot.through));
  };
  return fmt::format(R"({{"kind":"{}","what":"{}","total":{},"spots":{}}})", name_of(kind.kind), kind.what,
                     json_string(kind.total), json_array(kind.spots, spot_words));
}

std::string case_words(const Run& run, size_t at, const std::string& head, const SameCause& cause) {
  const Case& entry = run.result.cases[at];
  const Explanation& explanation = entry.explanation;
  return fmt::format(
      R"({{"title":{},"revision":{},"sentence":{},"sameCause":{},"verdictWord":{},"verdict":{},"scoring":{},"memory":{},"usage":{},"notes":{},"notSeen":{},"hotSpots":{},"findings":{},"memory_findings":{},"mode_findings":{}}})",
      json_string(case_title(entry)), json_string(head),
      json_string(run.result.cases.size() > 1 ? case_sentence(run, at, head) : ""), json_string(cause.others),
      json_string(verdict_word(entry)), json_string(describe_verdict(entry)), json_string(describe_scoring(entry)),
      json_string(describe_memory_changes(entry)), json_string(describe_usage(entry)), json_strings(case_notes(entry)),
      json_strings(what_was_not_seen(entry)), json_array(hot_spots(run, at), hot_spot_words),
      json_array(explanation.findings, finding_words), json_array(explanation.memory_findings, finding_words),
      json_array(explanation.mode_findings, finding_words));
}

std::string column_words(const Column& column) {
  return fmt::format(R"({{"heading":"{}","isFigure":{},"dispensable":{},"cells":{}}})", column.heading,
                     column.is_figure, column.dispensable, json_strings(column.cells));
}

// One mode's runs of a pooled profile, as a cost per operation.
Profile profile_of_runs(const Profile& pooled, const std::vector<size_t>& runs, size_t run_count,
                        const std::vector<double>& operations) {
  double work = 0;
  for (const size_t run : runs) work += run < operations.size() ? operations[run] : 1;
  const auto is_of_mode = [&](const Sample& sample) {
    return std::ranges::count(runs, parse_number<size_t>(pooled.label(sample.labels, label::run))) > 0;
  };
  Profile profile(pooled.types(), pooled.default_type());
  profile.merge(pooled, {.scale = run_count / work, .keep = is_of_mode});
  return profile;
}

// The graphs, and for a side with two modes its fast runs against its slow ones. `profiles` keeps what those draw.
std::vector<flamegraph::Graph> with_mode_graphs(const Result& result, std::span<const flamegraph::Graph> graphs,
                                                std::deque<Profile>& profiles) {
  std::vector<flamegraph::Graph> all(graphs.begin(), graphs.end());
  for (const flamegraph::Graph& graph : graphs) {
    const Case& entry = result.cases[graph.case_index];
    const auto& [fast, slow] = entry.explanation.mode_runs;
    const bool in_base = entry.explanation.mode_side == kBase;
    const Profile* pooled = (in_base ? graph.base : graph.head).source.profile;
    const auto summary = std::ranges::find_if(entry.profiles, [&](const ProfileSummary& one) {
      return name_of(one.kind) == graph.kind && (one.side == kBase) == in_base;
    });
    // Locks and allocations are profiled in runs of their own.
    const bool is_of_time = graph.kind == "cpu" || graph.kind == "wall";
    if (fast.empty() || slow.empty() || !is_of_time || pooled == nullptr || summary == entry.profiles.end()) continue;
    const auto side = [&, count = fast.size() + slow.size()](const std::vector<size_t>& runs) {
      return flamegraph::GraphSide{
          {&profiles.emplace_back(profile_of_runs(*pooled, runs, count, summary->operations))}};
    };
    all.push_back({graph.case_index, graph.kind, graph.per, true, side(fast), side(slow)});
  }
  return all;
}

}  // namespace

std::string report_page(const Run& run, std::string_view result_json, std::span<const flamegraph::Graph> graphs) {
  const Result& result = run.result;
  const std::vector<std::string> heads = head_names(result);
  const std::vector<SameCause> causes = same_causes(result);
  std::vector<std::string> cases;
  for (size_t at = 0; at < result.cases.size(); ++at) cases.push_back(case_words(run, at, heads[at], causes[at]));
  std::vector<size_t> rows;
  for (const auto& family : ranked_families(result)) rows.insert(rows.end(), family.begin(), family.end());
  const std::string json = fmt::format(
      R"({{"result":{},"ranking":[{}],"rows":[{}],"overview":{},"sides":{},"columns":{},"cases":[{}]}})", result_json,
      fmt::join(ranked_cases(result), ","), fmt::join(rows, ","), json_strings(overview(result)),
      json_array(result.sides, [](const SideDescription& side) { return json_string(describe_side(side)); }),
      json_array(case_table(result), column_words), fmt::join(cases, ","));
  std::deque<Profile> mode_profiles;
  return flamegraph::viewer_page(headline(run), json, with_mode_graphs(result, graphs, mode_profiles));
}

}  // namespace whyslow
