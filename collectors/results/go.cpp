#include <algorithm>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// The Go Benchmark Data Format: "BenchmarkName-8  ITERATIONS  VALUE UNIT  VALUE UNIT ...", under "key: value" lines.
namespace whyslow::results {
namespace {

class GoReader {
 public:
  GoReader(const Input& input, ReportBuilder& builder) : input_(input), builder_(builder) {}

  void read(std::string_view line) {
    static const Pattern outcome(R"(.*--- (FAIL|SKIP): (Benchmark\S*))");
    static const Pattern result(R"(\s*(Benchmark(?:[^a-z\s]\S*)?)\s+(\d+(?:\s+[-\d.].*)?)$)");
    static const Pattern interrupted(R"((Benchmark[^a-z\s]\S*) *\t)");
    static const Pattern figures(R"(\s*(\d+\s+\S+ \S+/op(?:\s.*)?)$)");
    std::string_view name, rest;
    if (outcome.match(line, rest, name)) {
      fail(name, rest == "SKIP" ? "it skipped itself" : "it failed", rest == "SKIP");
    } else if (result.match(line, name, rest)) {
      read_result(name, split(rest));
    } else if (!started_.empty() && figures.match(line, rest)) {
      read_result(started_, split(rest));
    } else if (interrupted.match(line, name)) {
      started_ = name;  // The benchmark printed something; its figures come later.
    } else if (!line.empty()) {
      read_context(split(line), line);
    }
  }

  void end_process() {
    if (!started_.empty()) fail(started_, "it ended without a result", false);
    builder_.start_process();
  }

 private:
  Score named(std::string_view name, Score score) const {
    static const Pattern with_processors(R"((.*)-(\d+)$)");
    std::string_view stem = name;
    std::string_view processors = "1";
    const bool has_suffix = with_processors.match(name, stem, processors);
    score.name = name;
    score.short_name = stem;
    score.scope = package_;
    if (has_suffix || score.error.empty()) score.settings["GOMAXPROCS"] = processors;
    return score;
  }

  void fail(std::string_view name, std::string reason, bool skipped) {
    builder_.add(named(name, {.error = std::move(reason), .skipped = skipped}));
    started_ = {};
  }

  Score measured(std::string_view number, std::string_view printed_unit) const {
    Unit unit = normalise(printed_unit);
    if (printed_unit == "MB/s") unit.better = Direction::higher;
    if (const auto declared = directions_.find(printed_unit); declared != directions_.end())
      unit.better = declared->second;
    return score_of("", read_printed(input_, number, number), unit);
  }

  void read_result(std::string_view name, const std::vector<std::string_view>& words) {
    if (words.size() < 3 || words.size() % 2 == 0 || std::string_view("ns/o").starts_with(words[2])) {
      throw input_.damaged(words[0], "expected pairs of a value and a unit. Is the line cut short?");
    }
    Score main = named(name, measured(words[1], words[2]));
    if (main.unit != "ns/op") main.metric = words[2];
    main.operations = read_printed(input_, words[0], words[0]).value;
    builder_.add(main);
    for (std::size_t at = 3; at < words.size(); at += 2) {
      if (words[at] == "NaN" || words[at].ends_with("Inf")) continue;
      builder_.add(secondary_of(main, std::string(words[at + 1]), measured(words[at], words[at + 1])));
    }
    started_ = {};
  }

  void read_context(const std::vector<std::string_view>& words, std::string_view line) {
    const std::string_view key = words[0];
    const std::string_view value = trim(trim(line).substr(key.size()));
    if (key == "goos:" || line == "PASS" || line == "FAIL") end_process();
    if (key == "goarch:") builder_.report().machine["architecture"] = value;
    if (key == "cpu:") builder_.report().machine["cpu"] = value;
    if (key == "commit:") builder_.report().commit = value;
    if (key == "pkg:") package_ = value;
    if (key == "Unit" && contains(value, " better=")) {
      directions_[words[1]] = contains(value, "better=higher") ? Direction::higher : Direction::lower;
    }
  }

  const Input& input_;
  ReportBuilder& builder_;
  std::string_view package_;
  std::string_view started_;
  std::map<std::string_view, Direction> directions_;
};

bool is_go_output(const Input& input) {
  if (!input.has("Benchmark")) return false;
  static const Pattern evidence(R"(\s*Benchmark(?:[^a-z\s]\S*)?\s+\d+\s+\S+\s+ns/op(?:\s|$))");
  const bool has_header = input.has("goos: ") && input.has("goarch: ");
  return has_header || std::ranges::any_of(input.lines(), [](std::string_view line) { return evidence.match(line); });
}

}  // namespace

bool read_go_text(const Input& input, ReportBuilder& builder) {
  if (!is_go_output(input)) return false;
  GoReader reader(input, builder);
  for (const std::string_view line : input.lines()) reader.read(line);
  reader.end_process();
  return true;
}

}  // namespace whyslow::results
