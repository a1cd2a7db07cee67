#include "collectors/results/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "collectors/results/readers.h"
#include "support/text.h"

namespace whyslow::results {
namespace {

struct JsonFormat {
  std::string_view name;
  std::array<std::string_view, 3> keys;  // Together they show that a document, even a broken one, is in this format.
  bool (*read)(const JsonValue&, ReportBuilder&);
};

constexpr JsonFormat kJsonFormats[] = {
    {"gbench-json", {R"("context")", R"("mhz_per_cpu")"}, read_gbench_json},
    {"gbench-json", {R"("benchmarks")", R"("real_time")", R"("cpu_time")"}, read_gbench_json},
    {"jmh-json", {R"("benchmark")", R"("measurementIterations")"}, read_jmh_json},
    {"jmh-json", {R"("primaryMetric")"}, read_jmh_json},
    {"hyperfine-json", {R"("results")", R"("command")", R"("stddev")"}, read_hyperfine_json},
    {"nanobench-json", {R"("results")", R"("complexityN")"}, read_nanobench_json},
    {"pytest-json", {R"("machine_info")", R"("python_version")"}, read_pytest_json},
    {"pytest-json", {R"("benchmarks")", R"("ld15iqr")"}, read_pytest_json},
};

struct TextFormat {
  std::string_view name;
  bool (*read)(const Input&, ReportBuilder&);
};

// Where a log holds one run in two formats, the more exact one comes first.
constexpr TextFormat kTextFormats[] = {
    {"catch2-xml", read_catch2_xml},
    {"gbench-csv", read_gbench_csv},
    {"hyperfine-csv", read_hyperfine_csv},
    {"gobench-json", read_go_json},
    {"jmh-csv", read_jmh_csv},
    {"gbench-text", read_gbench_text},
    {"jmh-text", read_jmh_text},
    {"gobench-text", read_go_text},
    {"libtest-text", read_cargo_text},
    {"nanobench-text", read_nanobench_text},
    {"catch2-text", read_catch2_text},
    {"pytest-text", read_pytest_text},
};

bool has_mark(std::string_view text, const JsonFormat& format) {
  return std::ranges::all_of(format.keys, [&](std::string_view key) { return contains(text, key); });
}

bool has_json_mark(std::string_view text) {
  return std::ranges::any_of(kJsonFormats, [&](const JsonFormat& format) { return has_mark(text, format); });
}

// Whether an object, or a list of them, opens here. A log's "[tag]" does not.
bool opens_document(std::string_view text) {
  static const Pattern opening(R"((?:\[\s*)?\{\s*")");
  return opening.match(text);
}

// Where the documents may be: after a line's indentation, unless one before it is less indented.
std::vector<std::size_t> document_starts(const Input& input) {
  std::vector<std::size_t> starts;
  std::size_t least_indent = std::string_view::npos;
  for (const std::string_view line : input.lines()) {
    const std::size_t indent = line.find_first_not_of(" \t");
    if (line.empty() || indent > least_indent) continue;
    const std::size_t start = line.data() - input.text().data() + indent;
    if (!opens_document(input.text().substr(start))) continue;
    starts.push_back(start);
    least_indent = indent;
  }
  return starts;
}

// Each document is the work of one process.
bool read_json_documents(const Input& input, ReportBuilder& builder) {
  if (!has_json_mark(input.text())) return false;
  std::string& found = builder.report().format;
  const std::vector<std::size_t> starts = document_starts(input);
  std::size_t read_up_to = 0;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    if (*start < read_up_to) continue;
    std::optional<JsonDocument> document;
    try {
      document.emplace(input.text(), input.source(), *start);
    } catch (const Failure&) {
      const std::size_t end = start + 1 == starts.end() ? input.text().size() : start[1];
      if (has_json_mark(input.text().substr(*start, end - *start))) throw;
      continue;
    }
    read_up_to = document->end();
    builder.start_process();
    const std::string_view json = input.text().substr(*start, read_up_to - *start);
    for (const JsonFormat& format : kJsonFormats) {
      if (!has_mark(json, format) || !format.read(document->root(), builder)) continue;
      found = format.name;
      break;
    }
  }
  return !found.empty();
}

std::string_view harness_of(std::string_view format) {
  return format.starts_with("criterion") ? "libtest" : format.substr(0, format.find('-'));
}

// A log may hold the output of several harnesses, whose cases are not mixed.
void note_other_harnesses(const Input& input, Report& report) {
  for (const TextFormat& format : kTextFormats) {
    if (harness_of(format.name) == harness_of(report.format)) continue;
    try {
      if (ReportBuilder other; !format.read(input, other) || other.empty()) continue;
    } catch (const Failure&) {
      continue;
    }
    report.warnings.push_back(
        fmt::format("{} is read as {}. Its results in the format {} are left out; save them apart.", input.source(),
                    report.format, format.name));
  }
}

bool read_any_format(const Input& input, ReportBuilder& builder) {
  if (read_json_documents(input, builder)) return true;
  for (const TextFormat& format : kTextFormats) {
    builder = {};
    builder.report().format = format.name;
    if (format.read(input, builder)) return true;
  }
  return false;
}

}  // namespace

std::optional<Report> parse(std::string_view text, std::string_view source) {
  const Input input(text, source);
  ReportBuilder builder;
  if (!read_any_format(input, builder)) return std::nullopt;
  Report report = std::move(builder).finish();
  note_other_harnesses(input, report);
  if (report.scores.empty()) {
    throw Failure(fmt::format("{} is in the format {} but holds no results. {}", source, report.format,
                              report.warnings.empty() ? "Did any benchmark run to its end?" : report.warnings.back()));
  }
  for (const Score& score : report.scores) {
    for (const double value : score.values) {
      if (std::isfinite(value) && (value >= 0 || score.secondary)) continue;
      throw Failure(printable(fmt::format("{}: {} has the impossible score {}", source, score.name, value)));
    }
  }
  std::erase_if(report.machine, [](const auto& fact) { return fact.second.empty(); });
  return report;
}

std::string_view known_formats() {
  return "Google Benchmark and JMH (JSON, CSV, console), hyperfine (JSON, CSV), Catch2 (XML, console), nanobench and "
         "pytest-benchmark (JSON, console), and the output of 'go test -bench' and 'cargo bench', also as JSON";
}

}  // namespace whyslow::results
