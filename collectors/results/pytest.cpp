#include <algorithm>
#include <set>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// pytest-benchmark's JSON and its console table. The score is the mean of the rounds.
namespace whyslow::results {
namespace {

// --benchmark-columns may leave out the mean. The next best column then stands in.
Score read_pytest_row(const Input& input, std::string_view line, const std::vector<std::string_view>& headings,
                      std::string_view unit) {
  static const Pattern figure(R"(([\d.,]+)(?: \(.*\))?$)");  // With its ratio to the best.
  const std::vector<std::string_view> cells = split_columns(line);
  for (const std::string_view statistic : {"Mean", "Median", "Min", "Max"}) {
    const std::size_t column = std::ranges::find(headings, statistic) - headings.begin();
    if (column == headings.size()) continue;
    std::string_view number;
    if (cells.size() != headings.size() || !figure.match(cells[column], number) || input.may_be_cut(number)) {
      throw input.damaged(line, "this row does not fit its header. Is it cut short?");
    }
    Score score = read_time(input, cells[0], number, unit);
    if (statistic != "Mean") score.settings[kStatistic] = statistic;
    return score;
  }
  throw input.damaged(headings.front(), "this table has no times. Add 'mean' to --benchmark-columns.");
}

}  // namespace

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
  static const Pattern title(R"(.*- (benchmark.*): \d+ tests -)");
  static const Pattern header(R"(Name \(time in (\S+)\)\s)");
  std::string_view unit, group;
  std::set<std::string_view> groups;  // Of this run.
  std::vector<std::string_view> headings;
  int rules = 0;  // The rows lie between two.
  for (const std::string_view line : input.lines()) {
    if (title.match(line, group)) {
      if (groups.contains(group)) {
        builder.start_process();
        groups.clear();
      }
      groups.insert(group);
      headings.clear();
    } else if (header.match(line, unit)) {
      if (groups.empty()) builder.start_process();
      headings = split_columns(line);
      rules = 0;
    } else if (line.starts_with("-----")) {
      ++rules;
    } else if (!headings.empty() && rules == 1 && !line.empty()) {
      Score score = read_pytest_row(input, line, headings, unit);
      score.scope = group;
      builder.add(std::move(score));
    }
  }
  if (rules < 2) builder.note_early_end(input, "the end of its table");
  return !builder.empty();
}

}  // namespace whyslow::results
