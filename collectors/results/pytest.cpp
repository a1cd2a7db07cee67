#include <algorithm>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// pytest-benchmark's JSON and its console table. The score is the mean of the rounds.
namespace whyslow::results {

bool read_pytest_json(const JsonValue& root, ReportBuilder& builder) {
  if (!root.is_object() || !root["benchmarks"].is_list()) return false;
  Report& report = builder.report();
  const JsonValue machine = root["machine_info"];
  const JsonValue cpu = machine["cpu"];
  report.machine = {{"architecture", machine["machine"].display()},
                    {"cpu", cpu[cpu["brand_raw"] ? "brand_raw" : "brand"].display()},
                    {"host", machine["node"].display()},
                    {"cores", cpu["count"].display()}};
  report.runtime = trim(machine["python_implementation"].display() + " " + machine["python_version"].display());
  report.time = root["datetime"].display();
  // Outside a repository the id is a word such as "unversioned".
  const std::string commit = root["commit_info"]["id"].display();
  if (commit.find_first_not_of("0123456789abcdef") == std::string::npos) report.commit = commit;
  for (const JsonValue& json : root["benchmarks"].items()) {
    const JsonValue stats = json["stats"];
    const std::string full_name = json["fullname"].display();
    const std::string name = json["name"].text();
    builder.add({.name = name,
                 .scope = full_name.substr(0, full_name.rfind("::" + name)),
                 .values = {stats["mean"].number() * 1e9},
                 .operations = stats["rounds"].number_or(0) * stats["iterations"].number_or(1),
                 .settings = {{"disable_gc", json["options"]["disable_gc"].display()},
                              {"timer", json["options"]["timer"].display()}}});
  }
  return true;
}

bool read_pytest_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("Name (time in ")) return false;
  static const Pattern header(R"(Name \(time in (\S+)\)\s)");
  static const Pattern figure(R"(([\d.,]+)(?: \(.*\))?$)");  // With its ratio to the best.
  std::string_view unit, number;
  std::vector<std::string_view> headings;
  int rules = 0;  // The rows lie between two.
  for (const std::string_view line : input.lines()) {
    if (header.match(line, unit)) {
      headings = split_columns(line);
      rules = 0;
    } else if (line.starts_with("-----")) {
      ++rules;
    } else if (const auto mean = std::ranges::find(headings, "Mean");
               mean != headings.end() && rules == 1 && !line.empty()) {
      const std::vector<std::string_view> cells = split_columns(line);
      if (cells.size() != headings.size() || !figure.match(cells[mean - headings.begin()], number)) {
        throw input.damaged(line, "this row does not fit its header. Is it cut short?");
      }
      // Rows are sorted by speed, so the order cannot tell two tests of one name apart.
      builder.add(read_time(input, cells[0], number, unit));
    }
  }
  return !builder.empty();
}

}  // namespace whyslow::results
