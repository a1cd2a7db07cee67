#include "workflows/report/publish.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "flamegraph/call_tree.h"
#include "flamegraph/svg.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/page.h"
#include "workflows/report/wording.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using flamegraph::Graph;
using flamegraph::GraphSide;

GraphSide graph_side(const Case& entry, const Captures& captures, ProfileKind kind, bool is_base) {
  const auto found = captures.find(kind);
  if (found == captures.end() || !found->second.quality.unavailable.empty()) return {};
  const Capture& capture = found->second;
  GraphSide side{{.profile = &capture.profile, .samples = capture.quality.samples}, capture.timeline};
  if (is_base) side.source.renames = &entry.explanation.renames;
  for (const ProfileSummary& summary : entry.profiles) {
    if (summary.kind != kind || (summary.side == kBase) != is_base) continue;
    const double operations = std::accumulate(summary.operations.begin(), summary.operations.end(), 0.0);
    if (operations > 0) side.source.scale = summary.operations.size() / operations;
  }
  return side;
}

// Writes NAME.svg, and NAME.reversed.svg beside it.
template <typename Draw>
void write_both_ways(const RunFolderWriter& writer, const fs::path& name, flamegraph::SvgOptions options, Draw draw) {
  options.most_frames = 5000;  // Small enough to open anywhere.
  writer.write(name.string() + ".svg", draw(options));
  options.reverse = true;
  options.title += ", reversed";
  writer.write(name.string() + ".reversed.svg", draw(options));
}

void write_graph_files(const RunFolderWriter& writer, const Result& result, const fs::path& folder,
                       const Graph& graph) {
  const std::map<std::string, std::string_view> what{{"cpu", "CPU"},
                                                     {"wall", "Wall time over all threads"},
                                                     {"lock", "Waiting for locks"},
                                                     {"alloc", "Allocated memory"}};
  const std::string title = fmt::format("{} per {}", what.at(graph.kind), graph.per);
  const std::string subject = case_title(result.cases[graph.case_index]);
  for (const Side side : kSides) {
    const flamegraph::Source& source = graph.tree->sources[side];
    if (source.profile == nullptr) continue;
    // On its own, the base keeps its own names.
    const bool renamed = source.renames != nullptr && !source.renames->empty();
    const std::string_view subfolder = side_folder(result, side);
    const fs::path path = folder / subfolder / graph.kind;
    write_both_ways(
        writer, path,
        {.title = subfolder.empty() ? title : fmt::format("{} in {}", title, name_of(side)), .subtitle = subject},
        [&](const auto& options) {
          return renamed ? flamegraph::to_svg({source.profile, source.scale}, options)
                         : flamegraph::to_svg(*graph.tree, side, options);
        });
  }
  if (graph.base.source.profile == nullptr || graph.head.source.profile == nullptr) return;
  write_both_ways(writer, folder / (graph.kind + ".diff"),
                  {.title = title + ", from base to head", .subtitle = subject},
                  [&](const auto& options) { return flamegraph::to_diff_svg(*graph.tree, options); });
}

std::vector<Graph> graphs_of(const Run& run) {
  std::vector<Graph> graphs;
  for (const auto& [case_index, captures] : run.captures) {
    const Case& entry = run.result.cases[case_index];
    for (const ProfileKind kind : kProfileKinds) {
      Graph graph{.case_index = case_index,
                  .kind = std::string(name_of(kind)),
                  .base = graph_side(entry, captures.base, kind, true),
                  .head = graph_side(entry, captures.head, kind, false)};
      if (graph.base.source.profile == nullptr && graph.head.source.profile == nullptr) continue;
      graph.per = graph.base.source.scale == 1 && graph.head.source.scale == 1 ? "run" : "operation";
      graph.tree = std::make_shared<flamegraph::CallTree>(flamegraph::Sources{graph.base.source, graph.head.source});
      graphs.push_back(std::move(graph));
    }
  }
  return graphs;
}

}  // namespace

void publish(RunFolderWriter& writer, Run& run) {
  list_captures(run);
  const std::string result_json = to_json(run.result);
  writer.write(kResultFile, result_json);
  auto profiles = std::async([&] { save_captures(writer, run); });
  auto folded = std::async([&] { save_folded(writer, run); });
  const std::vector<Graph> graphs = graphs_of(run);
  auto page = std::async([&] { writer.write("report.html", report_page(run, result_json, graphs)); });
  const auto folders = case_folders(run);
  for (const Graph& graph : graphs) write_graph_files(writer, run.result, folders.at(graph.case_index), graph);
  for (const Case& entry : run.result.cases) {
    if (const fs::path patch = undo_patch_file(run.result, entry); !patch.empty())
      writer.write(patch, entry.explanation.undo_patch);
  }
  writer.write("summary.md", markdown_summary(run));
  writer.write("results.csv", csv_table(run.result));
  for (std::future<void>* written : {&profiles, &folded, &page}) written->get();
  writer.commit(run.result);
}

}  // namespace whyslow
