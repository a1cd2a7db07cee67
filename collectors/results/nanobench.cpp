#include <algorithm>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// nanobench's JSON template and its Markdown table. An operation is one unit of a batch, as in that table.
namespace whyslow::results {
namespace {

std::vector<std::string_view> markdown_cells(std::string_view line) {
  std::vector<std::string_view> cells = split(trim(line), "|");
  for (std::string_view& cell : cells) cell = trim(cell);
  return cells;
}

}  // namespace

bool read_nanobench_json(const JsonValue& root, ReportBuilder& builder) {
  if (!root.is_object() || !root["results"].is_list()) return false;
  for (const JsonValue& json : root["results"].items()) {
    const double batch = json["batch"].number_or(1);
    const double factor = 1e9 / batch;
    Score score{.name = json["name"].text(), .scope = json["title"].display()};
    if (json["complexityN"].number_or(-1) > 0) score.params["N"] = json["complexityN"].display();
    for (const JsonValue& epoch : json["measurements"].items()) {
      score.values.push_back(epoch["elapsed"].number() * factor);
      score.operations += epoch["iterations"].number_or(0) * batch;
    }
    if (score.values.size() != json["epochs"].number_or(-1)) score.values = {json["median(elapsed)"].number() * factor};
    builder.add(std::move(score));
  }
  return true;
}

bool read_nanobench_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("err% |")) return false;
  static const Pattern quoted_name(R"(.*?\| (?::wavy_dash: )?`(.*)`(?: \(Unstable .*)?$)");
  static const Pattern figures(R"(.*\|\s+[\d.,]+%? \|)");
  std::vector<std::string_view> headings;
  std::size_t time_column = 0;
  for (const std::string_view line : input.lines()) {
    if (!contains(line, "|")) continue;
    // The benchmark's own output may stand before a row.
    const std::vector<std::string_view> cells = markdown_cells(line.substr(line.find('|')));
    // The columns run "ns/op", "op/s", "err%".
    if (const auto error = std::ranges::find(cells, "err%"); error != cells.end() && error - cells.begin() >= 2) {
      headings = cells;
      time_column = error - cells.begin() - 2;
    }
    std::string_view name;
    if (headings.empty() || cells.size() < headings.size() || !quoted_name.match(line, name)) {
      if (figures.match(line)) builder.leave_out(input, line);
      continue;
    }
    const std::string_view unit = headings[time_column].substr(0, headings[time_column].find('/'));
    Score score =
        read_time(input, replace_all(std::string(name), "``", "`"), cells[time_column], unit, ThreeDigits::thousands);
    score.scope = headings.back();
    if (const auto size = std::ranges::find(headings, "complexityN"); size != headings.end()) {
      score.params["N"] = replace_all(std::string(cells[size - headings.begin()]), ",", "");
    }
    builder.add(std::move(score));
  }
  return !builder.empty();
}

}  // namespace whyslow::results
