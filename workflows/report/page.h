#pragma once

#include <span>
#include <string>

#include "flamegraph/html.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {

// The text of report.html.
std::string report_page(const Run& run, std::string_view result_json, std::span<const flamegraph::Graph> graphs);

}  // namespace whyslow
