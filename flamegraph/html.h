#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/capture.h"
#include "flamegraph/graph_input.h"

// The browser viewer, as one file that needs no network.
namespace whyslow::flamegraph {

struct CallTree;

struct GraphSide {
  Source source;  // Without a profile where the side does not exist.
  std::span<const ThreadTimeline> timeline;
};

// The profiles of one kind. A profile that stands alone is the head.
struct Graph {
  std::size_t case_index = 0;
  std::string kind;    // "cpu"
  std::string per;     // What the values are the cost of: "operation", "run", or empty.
  bool modes = false;  // The sides are the fast and the slow runs of one revision.
  GraphSide base;
  GraphSide head;
  std::shared_ptr<const CallTree> tree;  // Of these two sides, where it has been built already.
};

// `report_json` is the Report of viewer/src/model/report.ts, or "null" for graphs alone. The largest graphs
// lose narrow frames until the page fits in 15 MB.
std::string viewer_page(std::string_view title, std::string_view report_json, std::span<const Graph> graphs);

std::string to_html(const Profile& profile, std::string_view title);

}  // namespace whyslow::flamegraph
