#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

// The content of the tables that the terminal, the summary and the page all show.
namespace whyslow {

struct Column {
  std::string_view heading;
  bool is_figure = false;  // Aligned to the right.
  bool is_name = false;    // The user's text, which may be shortened.
  int dispensable = 0;     // Where room is short, the column with the highest number goes first; 0 stays.
  std::vector<std::string> cells;
};

// A cell for each case. Columns with nothing to show are left out.
std::vector<Column> case_table(const Result& result);

// "size=10 threads=4"
std::string list_parameters(const Case& entry);

// For each case, the head that it belongs to; empty strings where there is only one.
std::vector<std::string> head_names(const Result& result);
// "parse at fix (3f2a1c9)", with one of those.
std::string title_at(const std::string& title, const std::string& head);

// Each note once, after the cases that it is about; of many that differ only in their figures, that of the first in
// rank. Further metrics that did not change have none.
std::vector<std::string> table_notes(const Result& result, std::size_t first_case = 0);

// Whether the terminal and the summary say more of a case than its row. The page always does.
bool has_own_section(const Case& entry);

}  // namespace whyslow
