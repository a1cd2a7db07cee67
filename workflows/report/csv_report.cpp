#include <fmt/format.h>

#include <cmath>

#include "support/escape.h"
#include "support/text.h"
#include "workflows/report/publish.h"
#include "workflows/report/table.h"

namespace whyslow {
namespace {

std::string csv_text(std::string_view text) {
  std::string cell = valid_utf8(text);
  if (cell.find_first_of("=+-@\t\r") == 0) cell = '\'' + cell;  // A spreadsheet would run it as a formula.
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + replace_all(cell, "\"", "\"\"") + '"';
}

std::string csv_number(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::format("{:.10g}", *number) : "";
}

// Status, runs, spread, CPU time and peak memory.
std::string csv_side(const std::optional<SideScores>& side) {
  if (!side) return ",,,,";
  const auto used = [&](const char* key) { return side->usage.contains(key) ? csv_number(side->usage.at(key)) : ""; };
  return fmt::format("{},{},{},{},{}", name_of(side->status), side->samples.size(),
                     side->samples.size() > 1 ? csv_number(side->spread) : "", used("cpu_time"), used("peak_memory"));
}

}  // namespace

std::string csv_table(const Result& result) {
  std::string csv =
      "benchmark,parameters,metric,phase,revision,base,head,improvement,interval_low,interval_high,unit,better,verdict,"
      "base_status,base_runs,base_spread,base_cpu_time,base_peak_memory,"
      "head_status,head_runs,head_spread,head_cpu_time,head_peak_memory\n";
  const std::vector<std::string> heads = head_names(result);
  for (size_t at = 0; at < result.cases.size(); ++at) {
    const Case& entry = result.cases[at];
    const auto median = [](const std::optional<SideScores>& side) {
      return side && side->status == Status::ok && has_score(*side) ? csv_number(side->median) : "";
    };
    const auto end = [&](size_t which) { return entry.interval ? csv_number((*entry.interval)[which]) : ""; };
    const std::vector<std::string> cells{csv_text(entry.name),
                                         csv_text(list_parameters(entry)),
                                         csv_text(entry.metric),
                                         csv_text(entry.phase.value_or("")),
                                         csv_text(heads[at]),
                                         median(entry.base),
                                         median(entry.head),
                                         csv_number(entry.improvement),
                                         end(0),
                                         end(1),
                                         csv_text(entry.unit),
                                         std::string(name_of(entry.better)),
                                         std::string(entry.verdict ? name_of(*entry.verdict) : ""),
                                         csv_side(entry.base),
                                         csv_side(entry.head)};
    csv += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return csv;
}

}  // namespace whyslow
