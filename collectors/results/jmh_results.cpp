#include "collectors/results/jmh_results.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "collectors/results/csv.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

namespace whyslow::results {
namespace jmh {
namespace {

constexpr const char* kNoScore = "JMH gives no finite score";
constexpr const char* kNoMode = "expected the mode thrpt, avgt, sample or ss";

// Empty for anything but a mode.
std::string_view metric_of(std::string_view mode) {
  constexpr std::pair<std::string_view, std::string_view> kMetrics[] = {
      {"thrpt", "throughput"}, {"avgt", "time"}, {"sample", "sample_time"}, {"ss", "single_shot_time"}};
  for (const auto& [name, metric] : kMetrics) {
    if (name == mode) return metric;
  }
  return {};
}

// The mean of each fork's iterations. In sample mode an iteration is a list of values and their counts.
std::vector<double> fork_means(const JsonValue& metric) {
  const bool sampled = !metric["rawData"];
  std::vector<double> means;
  for (const JsonValue& fork : metric[sampled ? "rawDataHistogram" : "rawData"].items()) {
    double sum = 0;
    double count = 0;
    for (const JsonValue& iteration : fork.items()) {
      if (!sampled) {
        sum += iteration.is_text() ? NAN : iteration.number();
        count += 1;
        continue;
      }
      for (const JsonValue& bucket : iteration.items()) {
        const std::vector<JsonValue> pair = bucket.items();
        if (pair.size() != 2) throw bucket.damaged("expected a value and its count");
        sum += pair[0].number() * pair[1].number();
        count += pair[1].number();
      }
    }
    if (std::isfinite(sum / count)) means.push_back(sum / count);
  }
  return means;
}

Score json_score(const JsonValue& metric, bool is_main) {
  const Unit unit = normalise(metric["scoreUnit"].text());
  if (metric["score"].is_text()) return {.unit = unit.name, .better = unit.better, .error = kNoScore};  // "NaN"
  const double overall = metric["score"].number();
  Score score = score_of("", {overall}, unit);
  std::vector<double> forks = fork_means(metric);
  // Counts are summed over the iterations, and percentiles taken from them all: a fork's mean is another quantity.
  const double mean = std::accumulate(forks.begin(), forks.end(), 0.0) / forks.size();
  if (forks.empty() || (!is_main && std::abs(mean - overall) > 1e-6 * std::abs(overall))) return score;
  for (double& value : forks) value *= unit.factor;
  score.values = std::move(forks);
  score.within_process = false;
  return score;
}

void read_json_entry(const JsonValue& entry, ReportBuilder& builder) {
  const std::string benchmark = entry["benchmark"].text();
  if (metric_of(entry["mode"].text()).empty()) throw entry["mode"].damaged(kNoMode);
  const auto add = [&](Score score, const std::string& label) {
    name_score(score, label, entry["mode"].text());
    for (const auto& [name, value] : entry["params"].members()) score.params[name] = value.display();
    for (const char* setting : {"threads", "jvmArgs", "warmupIterations", "warmupTime", "measurementIterations",
                                "measurementTime", "measurementBatchSize"}) {
      if (entry[setting]) score.settings[setting] = entry[setting].display();
    }
    if (!score.secondary || score.error.empty()) builder.add(std::move(score));
  };
  add(json_score(entry["primaryMetric"], true), benchmark);
  for (const auto& [label, metric] : entry["secondaryMetrics"].members()) {
    add(json_score(metric, false), fmt::format("{}:{}", benchmark, label));
  }
  if (entry["jdkVersion"]) builder.report().runtime = "JDK " + entry["jdkVersion"].text();
}

void read_csv_row(const Input& input, const CsvTable& table, const CsvTable::Row& row, ReportBuilder& builder) {
  if (metric_of(table.cell(row, "Mode")).empty()) throw input.damaged(row.line, kNoMode);
  const std::string_view number = table.cell(row, "Score");
  const Unit unit = normalise(table.cell(row, "Unit"));
  const bool is_finite = number != "NaN" && !number.ends_with("Infinity");
  Score score = score_of("", is_finite ? read_printed(input, row.line, number) : Printed(), unit);
  name_score(score, table.cell(row, "Benchmark"), table.cell(row, "Mode"));
  if (!score.secondary && !is_score_unit(unit.name)) {
    throw input.damaged(row.line, fmt::format("expected a unit such as ns/op or ops/s, found '{}'", unit.name));
  }
  if (!is_finite) score.error = kNoScore;
  score.settings["threads"] = table.cell(row, "Threads");
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string_view heading = table.columns[column];
    if (!contains(heading, ":") || row.cells[column].empty()) continue;  // "Param: size"
    score.params.emplace(trim(heading.substr(heading.find(':') + 1)), row.cells[column]);
  }
  if (row.may_be_cut && !score.params.empty()) builder.note_early_end(input, "the end of its last line");
  if (is_finite || !score.secondary) builder.add(std::move(score));
}

}  // namespace

std::string_view without_package(std::string_view benchmark) {
  for (std::size_t dot = 0; (dot = benchmark.find('.')) != std::string_view::npos;) {
    if (std::ranges::any_of(benchmark.substr(0, dot), [](unsigned char c) { return std::isupper(c) != 0; })) break;
    benchmark.remove_prefix(dot + 1);
  }
  return benchmark;
}

bool is_score_unit(std::string_view unit) { return unit == "ns/op" || unit == "ops/s"; }

void name_score(Score& score, std::string_view label, std::string_view mode) {
  score.name = label.substr(0, label.find(':'));
  score.short_name = without_package(score.name);
  score.metric = metric_of(mode);
  score.secondary = score.name.size() < label.size();
  if (!score.secondary) return;
  // Before 1.37 a profiler's metrics began with a middle dot, which some consoles print as '?'.
  score.metric += fmt::format(":{}", trim(label.substr(score.name.size() + 1), "\u00b7?"));
}

}  // namespace jmh

bool read_jmh_json(const JsonValue& root, ReportBuilder& builder) {
  if (root.is_object()) return false;
  for (const JsonValue& entry : root.items()) jmh::read_json_entry(entry, builder);
  return true;
}

bool read_jmh_csv(const Input& input, ReportBuilder& builder) {
  const auto tables = read_csv(input, {"Benchmark", "Mode", "Threads", "Samples", "Score", "Unit"});
  for (const CsvTable& table : tables) {
    builder.start_process();
    for (const CsvTable::Row& row : table.rows) jmh::read_csv_row(input, table, row, builder);
  }
  return !tables.empty();
}

}  // namespace whyslow::results
