#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/results/report_builder.h"

// What Google Benchmark's three reporters share.
namespace whyslow::results::gbench {

struct Row {
  Score time;  // Under the row's whole name, with the iterations as its operations.
  std::vector<std::pair<std::string, double>> counters;
  std::optional<bool> is_repetition;  // Of the row before. Only JSON says so.
};

Row failed_row(std::string_view name, std::string_view message, bool skipped);

// Adds the rows of one process. Statistics over repetitions are left out, unless the repetitions themselves are: then
// their median stands for them.
void add_rows(std::vector<Row> rows, ReportBuilder& builder);

}  // namespace whyslow::results::gbench
