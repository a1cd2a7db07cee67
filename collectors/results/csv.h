#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "collectors/results/clean_text.h"

namespace whyslow::results {

struct CsvTable {
  struct Row {
    std::string_view line;           // Its first, for messages.
    std::vector<std::string> cells;  // One for each column.
    bool may_be_cut = false;         // Inside its last cell.
  };
  std::vector<std::string> columns;
  std::vector<Row> rows;

  // Ignores letter case.
  std::optional<std::size_t> find(std::string_view column) const;
  // Empty where there is no such column.
  std::string_view cell(const Row& row, std::string_view column) const;
};

// The tables whose header has all these columns, separated by commas, semicolons or tabs. Other lines are passed over.
std::vector<CsvTable> read_csv(const Input& input, std::initializer_list<std::string_view> needed);

}  // namespace whyslow::results
