#include "collectors/results/gbench.h"

#include <set>

#include "collectors/results/csv.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::results {
namespace gbench {
namespace {

Unit unit_of_counter(std::string_view counter) {
  if (counter == "bytes_per_second") return {"B/s", 1, Direction::higher};
  if (counter == "items_per_second") return {"ops/s", 1, Direction::higher};
  if (counter == "allocs_per_iter") return {"allocs/op", 1, Direction::lower};
  return {};
}

// The number of repetitions of each benchmark that has statistics. These are the rows NAME_mean, NAME_median,
// NAME_stddev and so on, which give that number as their iterations.
std::map<std::string, double> repetitions_in(const std::vector<Row>& rows) {
  std::map<std::string, double> repetitions;
  for (std::size_t at = 0; at + 2 < rows.size(); ++at) {
    const std::string& name = rows[at].time.name;
    if (!name.ends_with("_mean")) continue;
    const std::string benchmark = name.substr(0, name.rfind('_'));
    for (const Row* later : {&rows[at + 1], &rows[at + 2]}) {
      if (later->time.name == benchmark + "_stddev" && later->time.operations == rows[at].time.operations) {
        repetitions[benchmark] = later->time.operations;
      }
    }
  }
  return repetitions;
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
    return failed_row(cell("name"), cell("error_message"), contains("false FALSE", cell("error_occurred")));
  }
  const auto factor = nanoseconds_in(cell("time_unit"));
  if (!factor)
    throw input.damaged(cells.line,
                        "expected ns, us, ms or s as the time_unit, found '" + std::string(cell("time_unit")) + "'");
  Row row{{.name = std::string(cell("name")),
           .values = {number("real_time") * *factor},
           .operations = number("iterations"),
           .usage = {{"cpu_time", number("cpu_time") * *factor}}}};
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string& heading = table.columns[column];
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

void add_rows(const std::vector<Row>& rows, ReportBuilder& builder) {
  const std::map<std::string, double> repetitions = repetitions_in(rows);
  std::set<std::string> added;
  builder.start_process();
  for (const Row& row : rows) {
    Score time = row.time;
    const auto repeated = repetitions.find(time.name.substr(0, time.name.rfind('_')));
    if (repeated != repetitions.end() && repeated->first != time.name && repeated->second == time.operations) {
      if (!time.name.ends_with("_median") || added.contains(repeated->first)) continue;
      time.name = repeated->first;
      time.operations = 0;
    }
    added.insert(time.name);
    builder.add(time);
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
  for (const JsonValue& row : root["benchmarks"].items()) {
    const bool is_percentage = row["aggregate_unit"].display() == "percentage";
    if (is_percentage || gbench::is_fit(row["name"].text(), row["iterations"] || row["error_message"])) continue;
    gbench::Row& added = rows.emplace_back(gbench::json_row(row));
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
      if (!is_percentage && !gbench::is_fit(name, has_run)) rows.push_back(gbench::csv_row(input, table, row));
    }
    gbench::add_rows(rows, builder);
  }
  return !tables.empty();
}

}  // namespace whyslow::results
