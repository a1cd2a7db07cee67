#include "workflows/report/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamegraph/escape.h"
#include "flamegraph/names.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/headline.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"
#include "workflows/run_folder/result_json.h"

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
  return fmt::format(R"({{"name":{},"place":{},"edit":{}}})", json_string(flamegraph::short_name(finding.function)),
                     json_string(describe_place(finding.file, finding.line)), json_string(describe_certainty(finding)));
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

std::string case_words(const Run& run, size_t at, const std::string& head) {
  const Case& entry = run.result.cases[at];
  const Explanation& explanation = entry.explanation;
  return fmt::format(
      R"({{"title":{},"revision":{},"verdict":{},"usage":{},"notes":{},"notSeen":{},"hotSpots":{},"findings":{},"memory_findings":{},"mode_findings":{}}})",
      json_string(case_title(entry)), json_string(head), json_string(describe_verdict(entry)),
      json_string(describe_usage(entry)), json_strings(case_notes(entry)), json_strings(what_was_not_seen(entry)),
      json_array(hot_spots(run, at), hot_spot_words), json_array(explanation.findings, finding_words),
      json_array(explanation.memory_findings, finding_words), json_array(explanation.mode_findings, finding_words));
}

std::string column_words(const Column& column) {
  return fmt::format(R"({{"heading":"{}","isFigure":{},"dispensable":{},"cells":{}}})", column.heading,
                     column.is_figure, column.dispensable, json_strings(column.cells));
}

}  // namespace

std::string report_page(const Run& run, std::span<const flamegraph::Graph> graphs) {
  const Result& result = run.result;
  const std::vector<std::string> heads = head_names(result);
  std::vector<std::string> cases;
  for (size_t at = 0; at < result.cases.size(); ++at) cases.push_back(case_words(run, at, heads[at]));
  const std::string json = fmt::format(
      R"({{"result":{},"leadingCase":{},"sides":{},"columns":{},"cases":[{}]}})", to_json(result), leading_case(result),
      json_array(result.sides, [](const SideDescription& side) { return json_string(describe_side(side)); }),
      json_array(case_table(result), column_words), fmt::join(cases, ","));
  return flamegraph::viewer_page(headline(run), json, graphs);
}

}  // namespace whyslow
