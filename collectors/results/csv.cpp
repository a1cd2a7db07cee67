#include "collectors/results/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "support/text.h"

namespace whyslow::results {
namespace {

struct Record {
  std::vector<std::string> cells{""};
  std::size_t written_cells = 0;  // With the empty ones at its end.
  std::size_t length = 0;
  bool quoted = false;  // At its end: a quote was left open.
};

// Up to the first line end outside quotes.
Record read_record(std::string_view text, char separator) {
  Record record;
  for (std::size_t& at = record.length; at < text.size() && (record.quoted || text[at] != '\n'); ++at) {
    std::string& cell = record.cells.back();
    if (record.quoted && text.substr(at).starts_with("\"\"")) {
      cell += text[at++];
    } else if (text[at] == '"' && (record.quoted || trim(cell).empty())) {
      record.quoted = !record.quoted;
    } else if (text[at] == separator && !record.quoted) {
      record.cells.emplace_back();
    } else {
      cell += text[at];
    }
  }
  for (std::string& cell : record.cells) cell = std::string(trim(cell));
  record.written_cells = record.cells.size();
  while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
  return record;
}

struct CsvHeader {
  CsvTable table;
  char separator = ',';
};

std::optional<CsvHeader> read_header(std::string_view line, std::initializer_list<std::string_view> needed) {
  if (line.starts_with('{') || line.starts_with('[')) return std::nullopt;  // A whole JSON file may be one line.
  for (const char separator : {',', ';', '\t'}) {
    if (std::ranges::count(line, separator) + 1 < std::ssize(needed)) continue;
    CsvHeader header{.table = {.columns = read_record(line, separator).cells}, .separator = separator};
    const auto is_present = [&](std::string_view column) { return header.table.find(column).has_value(); };
    if (std::ranges::all_of(needed, is_present)) return header;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> CsvTable::find(std::string_view column) const {
  for (std::size_t number = 0; number < columns.size(); ++number) {
    if (boost::algorithm::iequals(columns[number], column)) return number;
  }
  return std::nullopt;
}

std::string_view CsvTable::cell(const Row& row, std::string_view column) const {
  const auto number = find(column);
  return number ? std::string_view(row.cells[*number]) : std::string_view();
}

std::vector<CsvTable> read_csv(const Input& input, std::initializer_list<std::string_view> needed) {
  std::vector<CsvTable> tables;
  char separator = ',';
  std::size_t fewest_cells = SIZE_MAX;  // Some spreadsheets leave off a row's last empty cells.
  const char* read_up_to = input.text().data();
  for (const std::string_view line : input.lines()) {
    if (line.data() < read_up_to) continue;
    if (auto header = read_header(line, needed)) {
      tables.push_back(std::move(header->table));
      separator = header->separator;
      continue;
    }
    // A log line has few separators, and no quotes at its start.
    const bool is_row = line.starts_with('"') || std::ranges::count(line, separator) + 1 >= std::ssize(needed);
    if (tables.empty() || !is_row) continue;
    Record record = read_record(input.text().substr(line.data() - input.text().data()), separator);
    read_up_to = line.data() + record.length;
    if (record.cells.empty()) continue;
    const std::size_t columns = tables.back().columns.size();
    if (record.quoted) throw input.damaged(line, "a quote is never closed; the file is cut short");
    const bool may_be_cut = input.may_be_cut({line.data(), record.length});
    if (may_be_cut && record.written_cells < std::min(columns, fewest_cells))
      throw input.damaged(line, "this row is cut short");
    fewest_cells = std::min(fewest_cells, record.written_cells);
    const bool last_cell_may_be_cut = may_be_cut && record.cells.size() == columns && !line.ends_with('"');
    if (record.cells.size() > columns) {
      throw input.damaged(line, fmt::format("{} cells under {} headings. Numbers with decimal commas need quotes.",
                                            record.cells.size(), columns));
    }
    record.cells.resize(columns);
    tables.back().rows.push_back({line, std::move(record.cells), last_cell_may_be_cut});
  }
  return tables;
}

}  // namespace whyslow::results
