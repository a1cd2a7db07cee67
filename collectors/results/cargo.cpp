#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// What `cargo bench` prints: the lines of libtest and those of Criterion, which one run may mix.
namespace whyslow::results {
namespace {

std::optional<Score> read_libtest_line(const Input& input, std::string_view line) {
  static const Pattern start(R"(\s*test\s+(.*?)\s+\.\.\. bench:(.*))");
  static const Pattern figures(R"(\s*(\S+)\s+(\S+)/iter\b)");
  std::string_view name, rest, number, unit;
  if (!start.match(line, name, rest)) return std::nullopt;
  if (!figures.match(rest, number, unit)) throw input.damaged(line, "expected 'N ns/iter'. Is the line cut short?");
  return read_time(input, name, number, unit, ThreeDigits::thousands);
}

// A long name stands on the line before. The lines that give a change have percentages in the brackets.
std::optional<Score> read_criterion_line(const Input& input, std::string_view line, std::string_view line_before) {
  static const Pattern estimate(R"((.*?)\s*time:\s+\[[\d.,]+ \S{0,2}s (\S+) (\S{0,2}s) [\d.,]+ \S{0,2}s\])");
  std::string_view name, number, unit;
  if (!estimate.match(line, name, number, unit)) return std::nullopt;
  return read_time(input, trim(name.empty() ? line_before : name), number, unit);
}

}  // namespace

bool read_cargo_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("... bench:") && !input.has("time: ") && !input.has("time:\t")) return false;
  static const Pattern program(R"(\s*Running (?:unittests )?(\S+\.rs) \()");
  static const Pattern failed(R"(\s*test\s+(.*?)\s+\.\.\. FAILED$)");
  static const Pattern cut_estimate(R"(.*time:\s+\[[^\]]*$)");
  std::string_view scope, name, line_before;
  bool recognised = false;
  for (const std::string_view line : input.lines()) {
    std::optional<Score> score = read_libtest_line(input, line);
    if (!score && (score = read_criterion_line(input, line, line_before))) builder.report().format = "criterion-text";
    recognised = recognised || score;
    if (recognised && cut_estimate.match(line)) throw input.damaged(line, "this line is cut short");
    if (failed.match(line, name)) score = Score{.name = std::string(name), .error = "it failed"};
    program.match(line, scope);
    if (!line.empty()) line_before = line;
    if (!score) continue;
    score->scope = scope;
    builder.add(std::move(*score));
  }
  return recognised;
}

}  // namespace whyslow::results
