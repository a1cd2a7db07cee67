#include "collectors/results/gbench.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "collectors/results/csv.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::results {
namespace gbench {
namespace {

constexpr std::size_t kCsvColumns = 10;  // Before those of the counters.

Unit unit_of_counter(std::string_view counter) {
  if (counter == "bytes_per_second") return {"B/s", 1, Direction::higher};
  if (counter == "items_per_second") return {"ops/s", 1, Direction::higher};
  if (counter == "allocs_per_iter") return {"allocs/op", 1, Direction::lower};
  return {};
}

// The benchmark whose statistics begin at this row, or nothing. They are the rows NAME_mean, NAME_median, NAME_stddev
// and so on, which give the number of repetitions as their iterations.
std::string subject_of_statistics(const std::vector<Row>& rows, std::size_t at) {
  const Score& mean = rows[at].time;
  if (!mean.name.ends_with("_mean")) return {};
  std::string benchmark = mean.name.substr(0, mean.name.rfind('_'));
  if (at >= 2 && rows[at - 1].time.name == benchmark && rows[at - 2].time.name == benchmark) return benchmark;
  for (std::size_t later = at + 1; later < std::min(at + 3, rows.size()); ++later) {
    const Score& row = rows[later].time;
    if (row.name == benchmark + "_stddev" && row.operations == mean.operations) return benchmark;
  }
  return {};
}

std::size_t end_of_statistics(const std::vector<Row>& rows, std::size_t mean, const std::string& benchmark) {
  std::size_t end = mean + 1;
  for (; end < rows.size(); ++end) {
    const Score& row = rows[end].time;
    const bool is_standard = row.name == benchmark + "_median" || row.name == benchmark + "_stddev";
    // The user's own statistics have any name, and so has the next benchmark.
    const bool starts_next =
        row.name.ends_with("_mean") || (end + 1 < rows.size() && rows[end + 1].time.name == row.name);
    if (starts_next ||
        !(is_standard || (row.name.starts_with(benchmark + "_") && row.operations == rows[mean].time.operations)))
      break;
  }
  return end;
}

// Marks the repetitions that end at `mean`. False if they were not saved.
bool mark_repetitions(std::vector<Row>& rows, std::size_t mean, const std::string& benchmark) {
  constexpr double kFewest = 2;
  std::size_t first = mean;
  for (double left = std::max(rows[mean].time.operations, kFewest);
       first > 0 && left > 0 && rows[first - 1].time.name == benchmark;) {
    if (rows[--first].time.error.empty()) --left;
  }
  for (std::size_t at = first + 1; at < mean; ++at) rows[at].is_repetition = rows[at].is_repetition.value_or(true);
  return mean - first >= kFewest;
}

std::vector<Row> without_statistics(std::vector<Row> rows) {
  std::vector<bool> is_statistic(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::string benchmark = subject_of_statistics(rows, at);
    if (benchmark.empty()) continue;
    const std::size_t end = end_of_statistics(rows, at, benchmark);
    const bool has_repetitions = mark_repetitions(rows, at, benchmark);
    if (!has_repetitions) {
      if (at + 1 < end && rows[at + 1].time.name.ends_with("_median")) rows[at] = rows[at + 1];
      rows[at].time.name = benchmark;
      rows[at].time.operations = 0;
    }
    for (std::size_t row = has_repetitions ? at : at + 1; row < end; ++row) is_statistic[row] = true;
    at = end - 1;
  }
  std::vector<Row> runs;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (!is_statistic[at]) runs.push_back(std::move(rows[at]));
  }
  return runs;
}

// The fit of a complexity, which is no benchmark. A benchmark may have such a name too.
bool is_fit(std::string_view name, bool has_run) {
  return !has_run && (name.ends_with("_BigO") || name.ends_with("_RMS"));
}

// Before 1.9 the threads' real times were averaged, so equal speed now gives a score that is N times as large.
bool sums_real_time_of_threads(const std::string& version) {
  const auto numbers = split(version, "v.-");
  return numbers.size() >= 2 && std::pair(parse_number<int>(numbers[0]).value_or(0),
                                          parse_number<int>(numbers[1]).value_or(0)) >= std::pair(1, 9);
}

bool is_builtin_field(std::string_view name) {
  return is_one_of(
      name,
      "name family_index per_family_instance_index run_name run_type repetitions repetition_index threads "
      "aggregate_name aggregate_unit iterations real_time cpu_time time_unit label error_occurred error_message");
}

Row json_row(const JsonValue& json) {
  const std::string name = json["name"].text();
  if (json["error_message"]) return failed_row(name, json["error_message"].text(), false);
  if (json["skip_message"]) return failed_row(name, json["skip_message"].text(), true);
  const auto factor = nanoseconds_in(json["time_unit"] ? json["time_unit"].text() : "ns");
  if (!factor) throw json["time_unit"].damaged("expected a unit of time");
  Row row{{.name = name,
           .values = {json["real_time"].number() * *factor},
           .operations = json["iterations"].number_or(0),
           .usage = {{"cpu_time", json["cpu_time"].number_or(0) * *factor}}}};
  for (const auto& [key, value] : json.members()) {
    if (value.is_number() && !is_builtin_field(key)) row.counters.emplace_back(key, value.number());
  }
  return row;
}

Row csv_row(const Input& input, const CsvTable& table, const CsvTable::Row& cells) {
  const auto cell = [&](std::string_view column) { return table.cell(cells, column); };
  const auto number = [&](std::string_view column) { return read_printed(input, cells.line, cell(column)).value; };
  if (!cell("error_occurred").empty()) {
    return failed_row(cell("name"), cell("error_message"), boost::iequals(cell("error_occurred"), "false"));
  }
  const auto factor = nanoseconds_in(boost::to_lower_copy(std::string(cell("time_unit"))));
  if (!factor)
    throw input.damaged(cells.line,
                        "expected ns, us, ms or s as the time_unit, found '" + std::string(cell("time_unit")) + "'");
  Row row{{.name = std::string(cell("name")),
           .values = {number("real_time") * *factor},
           .operations = number("iterations"),
           .usage = {{"cpu_time", number("cpu_time") * *factor}}}};
  for (std::size_t column = 0; column < table.columns.size() - (cells.may_be_cut ? 1 : 0); ++column) {
    std::string heading = boost::to_lower_copy(table.columns[column]);
    if (unit_of_counter(heading).name.empty()) heading = table.columns[column];
    const bool is_timing = column == table.find("iterations") || column == table.find("real_time") ||
                           column == table.find("cpu_time") || column == table.find("label");
    const auto counter = parse_printed(cells.cells[column]);
    if (counter && !is_timing && column != table.find("name")) row.counters.emplace_back(heading, counter->value);
  }
  return row;
}

}  // namespace

Row failed_row(std::string_view name, std::string_view message, bool skipped) {
  return {{.name = std::string(name),
           .error = std::string(message.empty() ? "no reason given" : message),
           .skipped = skipped}};
}

void add_rows(std::vector<Row> rows, ReportBuilder& builder) {
  rows = without_statistics(std::move(rows));
  builder.start_process();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Row& row = rows[at];
    const Score& time = row.time;
    // Repetitions that all fail have no statistics.
    const bool seems_repeated = contains(time.name, "/repeats:") || !time.error.empty();
    const bool has_same_name = at > 0 && rows[at - 1].time.name == time.name;
    has_same_name&& row.is_repetition.value_or(seems_repeated) ? builder.add_repetition(time) : builder.add(time);
    for (const auto& [counter, value] : row.counters) {
      // A counter may be called "time" too.
      const std::string metric = counter == time.metric ? "time counter" : counter;
      builder.add(secondary_of(time, metric, score_of("", {value}, unit_of_counter(counter))));
    }
  }
}

}  // namespace gbench

bool read_gbench_json(const JsonValue& root, ReportBuilder& builder) {
  if (!root.is_object() || !root["benchmarks"]) return false;
  const JsonValue context = root["context"];
  Report& report = builder.report();
  report.time = context["date"].display();
  report.machine["cores"] = context["num_cpus"].display();
  report.machine["host"] = context["host_name"].display();
  std::string caches;  // The only sign of the processor's model.
  for (const JsonValue& cache : context["caches"].items()) {
    caches += (caches.empty() ? "" : ", ") + format_bytes(cache["size"].number_or(0));
  }
  report.machine["caches"] = caches;
  const bool sums_threads = gbench::sums_real_time_of_threads(context["library_version"].display());
  std::vector<gbench::Row> rows;
  // Random interleaving shuffles the benchmarks, and namesakes are told apart by their order.
  std::vector<JsonValue> items = root["benchmarks"].items();
  std::ranges::stable_sort(items, {}, [](const JsonValue& row) {
    return std::pair(row["family_index"].number_or(0), row["per_family_instance_index"].number_or(0));
  });
  for (const JsonValue& row : items) {
    const bool is_percentage = row["aggregate_unit"].display() == "percentage";
    if (is_percentage || gbench::is_fit(row["name"].text(), row["iterations"] || row["error_message"])) continue;
    gbench::Row& added = rows.emplace_back(gbench::json_row(row));
    if (row["repetition_index"]) added.is_repetition = row["repetition_index"].number() > 0;
    if (sums_threads && row["threads"].number_or(1) > 1) added.time.settings["real time"] = "summed over threads";
  }
  gbench::add_rows(rows, builder);
  return true;
}

bool read_gbench_csv(const Input& input, ReportBuilder& builder) {
  const auto tables = read_csv(input, {"name", "iterations", "real_time", "cpu_time", "time_unit"});
  for (const CsvTable& table : tables) {
    std::vector<gbench::Row> rows;
    for (const CsvTable::Row& row : table.rows) {
      const std::string_view name = table.cell(row, "name");
      const bool is_percentage = !rows.empty() && table.cell(row, "time_unit").empty() && name.ends_with("_cv");
      const bool has_run = !table.cell(row, "iterations").empty() || !table.cell(row, "error_occurred").empty();
      if (row.may_be_cut && table.columns.size() > gbench::kCsvColumns)
        builder.note_early_end(input, "the end of its last line");
      if (!is_percentage && !gbench::is_fit(name, has_run)) rows.push_back(gbench::csv_row(input, table, row));
    }
    gbench::add_rows(rows, builder);
  }
  return !tables.empty();
}

}  // namespace whyslow::results
