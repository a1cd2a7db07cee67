#include "flamegraph/html.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamegraph/assets.h"
#include "flamegraph/packing.h"
#include "flamegraph/palette.h"
#include "support/escape.h"
#include "support/text.h"

namespace whyslow::flamegraph {
namespace {

// The policy makes the browser itself refuse every request. Whole graphs come last, so that the page paints first.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="page">{{"title":{json_title},"colors":["{colors}"],"diffColors":["{diff_colors}"],"graphs":[{graphs}],"report":{report}}}</script>
{previews}<script>{script}</script>
{wholes}</body>
</html>
)";

// Of the 15 MB that a page may take, the rest is for its script and style.
constexpr size_t kMostDataBytes = 14'800'000;

std::string describe_graph(const Graph& graph) {
  const auto has_spans = [](const GraphSide& side) {
    return std::ranges::any_of(side.timeline, [](const ThreadTimeline& thread) { return !thread.spans.empty(); });
  };
  return fmt::format(R"({{"case":{},"kind":{},"per":{},"modes":{},"timeline":{}}})", graph.case_index,
                     json_string(graph.kind), json_string(graph.per), graph.modes,
                     has_spans(graph.base) || has_spans(graph.head));
}

}  // namespace

std::string viewer_page(std::string_view title, std::string_view report_json, std::span<const Graph> graphs) {
  std::vector<std::string> descriptions;
  std::string previews;
  std::string wholes;
  // In JSON a "<" can only be inside a string, where its escape means the same.
  const std::string report = replace_all(std::string(report_json), "<", "\\u003c");
  const std::vector<PackedGraph> all_packed = pack(graphs, kMostDataBytes - std::min(report.size(), kMostDataBytes));
  for (const Graph& graph : graphs) {
    const auto element = [&](std::string_view part, const std::string& text) {
      return fmt::format("<script type=\"text/plain\" id=\"{}-{}\">{}</script>\n", part, descriptions.size(), text);
    };
    const PackedGraph& packed = all_packed[descriptions.size()];
    if (!packed.preview.empty()) previews += element("preview", packed.preview);
    wholes += element("graph", packed.whole);
    descriptions.push_back(describe_graph(graph));
  }
  return fmt::format(kPage, fmt::arg("title", escape_html(title)), fmt::arg("json_title", json_string(title)),
                     fmt::arg("style", assets::page_css), fmt::arg("script", assets::page_js),
                     fmt::arg("colors", fmt::join(named_palette("").colors, "\",\"")),
                     fmt::arg("diff_colors", fmt::join(diff_palette().colors, "\",\"")),
                     fmt::arg("graphs", fmt::join(descriptions, ",")), fmt::arg("report", report),
                     fmt::arg("previews", previews), fmt::arg("wholes", wholes));
}

std::string to_html(const Profile& profile, std::string_view title) {
  const Graph graph{.kind = "profile", .head = {{&profile}}};
  return viewer_page(title, "null", {&graph, 1});
}

}  // namespace whyslow::flamegraph
