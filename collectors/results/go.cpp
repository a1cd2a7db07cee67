#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/results/go_names.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// The Go Benchmark Data Format: "BenchmarkName-8  ITERATIONS  VALUE UNIT  VALUE UNIT ...", under "key: value" lines.
namespace whyslow::results {
namespace {

// A name and figures, with any blanks between them.
bool is_go_result(std::string_view line, std::string_view& name, std::string_view& figures) {
  static const Pattern result(R"(\s*(Benchmark(?:[^a-z\s]\S*)?)\s+(\d+\s+[-\d.].*)$)");
  return result.match(line, name, figures);
}

// Go prints the name and a tab before it runs the benchmark, whose own output may stand before and after them.
bool starts_go_result(std::string_view line, std::string_view& name, std::string_view& rest) {
  static const Pattern start(R"(.*?(Benchmark[^a-z\s]\S*) *\t(.*))");
  return start.match(line, name, rest);
}

std::vector<std::string_view> go_names_in(const Input& input) {
  std::vector<std::string_view> names;
  for (const std::string_view line : input.lines()) {
    if (std::string_view name, rest; is_go_result(line, name, rest) || starts_go_result(line, name, rest))
      names.push_back(name);
  }
  return names;
}

class GoReader {
 public:
  GoReader(const Input& input, ReportBuilder& builder)
      : input_(input), builder_(builder), suffixes_(go_names_in(input)) {}

  void read(std::string_view line) {
    static const Pattern outcome(R"(.*--- (FAIL|SKIP): (Benchmark\S*))");
    static const Pattern lone_name(R"((Benchmark(?:[^a-z\s]\S*)?)$)");
    std::string_view name, rest;
    if (outcome.match(line, rest, name)) {
      fail(name, rest == "SKIP" ? "it skipped itself" : "it failed", rest == "SKIP");
    } else if (is_go_result(line, name, rest) && has_figures(rest)) {
      end_benchmark();
      read_result(name, split(rest));
    } else if (starts_go_result(line, name, rest)) {
      end_benchmark();
      announced_ = started_ = name;
      read_late_figures(rest);
      if (!started_.empty() && input_.may_be_cut(line)) throw input_.damaged(line, "this line is cut short");
    } else if (lone_name.match(line, name)) {
      announced_ = name;  // As with -v, or before an empty line of its own output.
    } else if (!line.empty()) {
      read_late_figures(line);
      read_context(split(line), line);
    }
  }

  void finish() {
    end_benchmark();
    if (awaits_verdict_) builder_.note_early_end(input_, "Go's PASS or FAIL");
  }

 private:
  // The benchmark's own output may begin with numbers too.
  bool has_figures(std::string_view text) const {
    static const Pattern figures(R"(\d+\s+[-\d.][\d.,e+-]*\s+[^\d\s])");
    return figures.match(text) || text.end() == input_.lines().back().end();
  }

  void read_late_figures(std::string_view text) {
    static const Pattern alone(R"(\s*(\d+\s+\S+\s+\S+/op(?:\s.*)?)$)");
    static const Pattern after_output(R"(.*?(\d+\t *[-\d.]\S* \S+/\S+(?:\t.*)?)$)");
    std::string_view figures;
    if (!alone.match(text, figures) && !after_output.match(text, figures)) {
      if (contains(text, " ns/op")) builder_.leave_out(input_, text);
    } else if (announced_.empty()) {
      builder_.leave_out(input_, text);
    } else {
      read_result(announced_, split(figures));
    }
  }

  void end_benchmark() {
    if (!started_.empty()) fail(started_, "it ended without a result", false);
  }

  Score named(std::string_view name, Score score) const {
    score.name = name;
    score.short_name = suffixes_.stem(name);
    score.scope = package_;
    if (score.short_name != name || score.error.empty()) score.settings["GOMAXPROCS"] = suffixes_.processors(name);
    return score;
  }

  // Go makes names unique, so a repeated one is from -count.
  void add(Score score) {
    builder_.add_repetition(std::move(score));
    announced_ = started_ = {};
  }

  void fail(std::string_view name, std::string reason, bool skipped) {
    add(named(name, {.error = std::move(reason), .skipped = skipped}));
  }

  Score measured(std::string_view number, std::string_view printed_unit) const {
    Unit unit = normalise(printed_unit);
    if (printed_unit == "MB/s") unit.better = Direction::higher;
    if (const auto declared = directions_.find(printed_unit); declared != directions_.end())
      unit.better = declared->second;
    return score_of("", read_printed(input_, number, number), unit);
  }

  bool is_cut_unit(std::string_view unit) const {
    const bool is_whole = unit.ends_with("/op") || unit.ends_with("/s") || units_.contains(unit);
    return std::string_view("ns/o").starts_with(unit) || (!is_whole && awaits_verdict_ && input_.may_be_cut(unit));
  }

  void read_result(std::string_view name, const std::vector<std::string_view>& words) {
    if (words.size() < 3 || words.size() % 2 == 0 || is_cut_unit(words.back())) {
      throw input_.damaged(words[0], "expected pairs of a value and a unit. Is the line cut short?");
    }
    Score main = named(name, measured(words[1], words[2]));
    if (main.unit != "ns/op") main.metric = words[2];
    main.operations = read_printed(input_, words[0], words[0]).value;
    add(main);
    for (std::size_t at = 3; at < words.size(); at += 2) {
      if (words[at] == "NaN" || words[at].ends_with("Inf")) continue;
      add(secondary_of(main, std::string(words[at + 1]), measured(words[at], words[at + 1])));
    }
    units_.insert(words.back());
  }

  void read_context(const std::vector<std::string_view>& words, std::string_view line) {
    const std::string_view key = words[0];
    const std::string_view value = trim(trim(line).substr(key.size()));
    if (key == "goos:" || line == "PASS" || line == "FAIL" || (key == "ok" && words.size() == 3 && awaits_verdict_)) {
      end_benchmark();
      builder_.start_process();
      awaits_verdict_ = key == "goos:";
    }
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
  GoSuffixes suffixes_;
  std::string_view package_;
  std::string_view started_;    // It must get a result.
  std::string_view announced_;  // It may get one.
  bool awaits_verdict_ = false;
  std::set<std::string_view> units_;
  std::map<std::string_view, Direction> directions_;
};

bool is_go_output(const Input& input) {
  if (!input.has("Benchmark")) return false;
  static const Pattern evidence(R"(\s*Benchmark(?:[^a-z\s]\S*)?\s+\d+\s+\S+\s+\S+/op(?:\s|$)|.*\d\t *\S+ ns/op)");
  const bool has_header = input.has("goos: ") && input.has("goarch: ") && !input.has("\"goos: ");
  return has_header || std::ranges::any_of(input.lines(), [](std::string_view line) { return evidence.match(line); });
}

}  // namespace

bool read_go_text(const Input& input, ReportBuilder& builder) {
  if (!is_go_output(input)) return false;
  GoReader reader(input, builder);
  for (const std::string_view line : input.lines()) reader.read(line);
  reader.finish();
  return true;
}

// `go test -json` wraps each piece of the text in an event. Those of several packages may alternate.
bool read_go_json(const Input& input, ReportBuilder& builder) {
  if (!input.has("\"Action\"")) return false;
  static const Pattern event(R"(\s*\{\s*(?:"Time"|"Action"):)");
  std::map<std::string, std::string> outputs;
  for (const std::string_view line : input.lines()) {
    if (!event.match(line)) continue;
    const JsonDocument document(input.text(), input.source(), trim(line).data() - input.text().data());
    outputs[document.root()["Package"].display()] += document.root()["Output"].display();
  }
  std::string text;
  for (const auto& [package, output] : outputs) text += output;
  const std::string source = fmt::format("the output in {}", input.source());
  return read_go_text(Input(text, source), builder);
}

}  // namespace whyslow::results
