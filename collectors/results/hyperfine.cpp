#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "collectors/results/csv.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"

namespace whyslow::results {
namespace {

constexpr double kSecond = 1e9;

Score read_hyperfine_command(const JsonValue& json, Report& report) {
  Score score{.name = json["command"].text(), .within_process = false};
  for (const auto& [name, value] : json["parameters"].members()) score.params[name] = value.display();
  for (const JsonValue& time : json["times"].items()) score.values.push_back(time.number() * kSecond);
  if (score.values.empty()) score.values = {json["mean"].number() * kSecond};
  score.operations = score.values.size();
  if (json["user"] && json["system"]) {
    const double user = json["user"].number() * kSecond;
    const double system = json["system"].number() * kSecond;
    score.usage = {{"user_time", user}, {"system_time", system}, {"cpu_time", user + system}};
  }
  for (const JsonValue& bytes : json["memory_usage_byte"].items()) score.usage["peak_memory"] = bytes.number();
  // With --ignore-failure the user expects a status other than 0, but a run that ends otherwise did other work.
  const std::vector<JsonValue> statuses = json["exit_codes"].items();
  for (const JsonValue& status : statuses) {
    if (!status) score.error = "a run was ended by a signal";
    if (status && status.display() != statuses.front().display())
      score.error = "its runs exited with different statuses";
    score.settings["exit status"] = status.display();
  }
  if (score.error.empty() && !statuses.empty() && statuses.front().number() != 0) {
    report.warnings.push_back(fmt::format("'{}' exited with status {}.", score.name, statuses.front().display()));
  }
  return score;
}

}  // namespace

bool read_hyperfine_json(const JsonValue& root, ReportBuilder& builder) {
  if (!root.is_object() || !root["results"].is_list()) return false;
  const std::vector<JsonValue> commands = root["results"].items();
  if (commands.empty() || !commands[0].is_object()) return false;
  if (!commands[0]["times"] && !(commands[0]["command"] && commands[0]["mean"])) return false;
  for (const JsonValue& command : commands) builder.add(read_hyperfine_command(command, builder.report()));
  return true;
}

bool read_hyperfine_csv(const Input& input, ReportBuilder& builder) {
  constexpr std::string_view kParameter = "parameter_";
  const auto tables = read_csv(input, {"command", "mean", "stddev", "median", "user", "system", "min", "max"});
  for (const CsvTable& table : tables) {
    builder.start_process();
    for (const CsvTable::Row& row : table.rows) {
      const auto time = [&](std::string_view column) {
        return read_printed(input, row.line, table.cell(row, column)).value * kSecond;
      };
      Score score{.name = std::string(table.cell(row, "command")),
                  .values = {time("mean")},
                  .usage = {{"user_time", time("user")},
                            {"system_time", time("system")},
                            {"cpu_time", time("user") + time("system")}}};
      for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& heading = table.columns[column];
        if (!boost::istarts_with(heading, kParameter) || row.cells[column].empty()) continue;
        score.params[heading.substr(kParameter.size())] = row.cells[column];
      }
      builder.add(std::move(score));
    }
  }
  return !tables.empty();
}

}  // namespace whyslow::results
