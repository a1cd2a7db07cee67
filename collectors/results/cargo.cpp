#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// What `cargo bench` prints: the lines of libtest and those of Criterion, which one run may mix, as text or as JSON.
namespace whyslow::results {
namespace {

class CargoReader {
 public:
  CargoReader(const Input& input, ReportBuilder& builder) : input_(input), builder_(builder) {}

  void read(std::string_view line) {
    static const Pattern program(R"(\s*Running (?:unittests )?(\S+\.rs) \()");
    if (program.match(line, scope_)) return;
    if (line.starts_with('{')) read_message(line);
    read_libtest(line);
    read_criterion(line);
    if (!line.empty()) line_before_ = line;
  }

  bool finish() {
    if (!is_recognised_) return false;
    end_test();
    for (const std::string_view name : unfinished_) add_failure(name, "it ended without a result");
    if (awaits_totals_) builder_.note_early_end(input_, "libtest's totals");
    const std::size_t length = run_length();
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      if (at % length == 0) builder_.start_process();
      builder_.add(rows_[at]);
    }
    if (length < rows_.size()) {
      builder_.report().warnings.push_back(fmt::format("{} repeats its benchmarks, and is read as {} runs of them.",
                                                       input_.source(), (rows_.size() + length - 1) / length));
    }
    return true;
  }

 private:
  // Other output can stand before "test NAME ... ", and part it from its outcome.
  void read_libtest(std::string_view line) {
    static const Pattern start(R"(\s*test\s+(.*?)\s+\.\.\.(?:\s+|$)(.*))");
    static const Pattern after_output(R"(.*?test\s+(.*?)\s+\.\.\. (bench:.*|FAILED$))");
    static const Pattern figures(R"(.*bench:\s*(\S+)\s+(\S+)/iter\b)");
    static const Pattern count(R"(\s*running \d+ tests?$)");
    const bool is_totals = contains(line, "test result:");
    if (is_totals || count.match(line)) {
      awaits_totals_ = !is_totals;
      return end_test();
    }
    std::string_view name, number, unit, rest = line;
    if (start.match(line, name, rest) || after_output.match(line, name, rest)) {
      end_test();
      test_ = name;
      has_outcome_ = false;
    }
    if (figures.match(rest, number, unit)) {
      if (test_.empty()) return builder_.leave_out(input_, line);
      add(cost_of(std::exchange(test_, {}), read_printed(input_, number, number, ThreeDigits::thousands), unit));
    } else if (test_.empty()) {
      return;
    } else if (rest.starts_with("bench:")) {
      throw input_.damaged(line, "expected 'N ns/iter'. Is the line cut short?");
    } else if (rest.ends_with("FAILED") && !has_outcome_) {
      add_failure(std::exchange(test_, {}), "it failed");
    } else if (rest.ends_with("ok") || rest.starts_with("ignored")) {
      has_outcome_ = true;
    }
  }

  void end_test() {
    if (!test_.empty() && !has_outcome_) add_failure(test_, "it ended without a result");
    test_ = {};
  }

  // A long name stands on the line before. The lines that give a change have percentages in the brackets.
  void read_criterion(std::string_view line) {
    static const Pattern progress(R"(.*?Benchmarking (.*): (Warming up|Analyzing))");
    static const Pattern estimate(R"((.*?)\s*time:\s+\[[\d.,]+ [^\s\]]+ ([\d.,]+) (\S+) [\d.,]+ [^\s\]]+\])");
    static const Pattern part_of_estimate(R"(.*time:\s+\[[\d.,]+ )");
    static const Pattern cut_estimate(R"(.*time:\s+\[[^\]]*$)");
    std::string_view name, number, unit, stage;
    if (progress.match(line, name, stage)) {
      if (stage == "Analyzing") analysed_ = name;
      if (stage != "Analyzing") unfinished_.insert(name);
    } else if (estimate.match(line, name, number, unit)) {
      const bool is_alone = name.empty();
      name = trim(is_alone ? line_before_ : name);
      // Other output may stand before the name, or in its place.
      if (!analysed_.empty() && !unfinished_.contains(name) && (is_alone || name.ends_with(analysed_)))
        name = analysed_;
      unfinished_.erase(name);
      analysed_ = {};
      builder_.report().format = "criterion-text";
      add(cost_of(name, read_printed(input_, number, number), unit));
    } else if (is_recognised_ && cut_estimate.match(line)) {
      throw input_.damaged(line, "this line is cut short");
    } else if (part_of_estimate.match(line)) {
      builder_.leave_out(input_, line);
    }
  }

  // Of libtest's --format json, or of cargo-criterion's --message-format=json.
  void read_message(std::string_view line) {
    static const Pattern libtest(R"(\{\s*"type":\s*"(?:bench|test)\")");
    static const Pattern criterion(R"(\{\s*"reason":\s*"benchmark-complete\")");
    const bool is_libtest = libtest.match(line);
    if (!is_libtest && !criterion.match(line)) return;
    const JsonDocument document(input_.text(), input_.source(), line.data() - input_.text().data());
    const JsonValue message = document.root();
    if (message["event"].display() == "failed") add_failure(message["name"].text(), "it failed");
    if (message["type"].display() == "test") return;
    builder_.report().format = is_libtest ? "libtest-json" : "criterion-json";
    if (is_libtest) return add(cost_of(message["name"].text(), {message["median"].number()}, "ns"));
    const std::string name = message["id"].text();
    unfinished_.erase(name);
    add(cost_of(name, {message["typical"]["estimate"].number()}, message["typical"]["unit"].text()));
  }

  void add(Score score) {
    is_recognised_ = is_recognised_ || score.error.empty();
    score.scope = scope_;
    rows_.push_back(std::move(score));
  }
  void add_failure(std::string_view name, const char* reason) { add({.name = std::string(name), .error = reason}); }

  // Cargo does not mark a run's start. Appended runs repeat all names in order, and two programs share only some.
  std::size_t run_length() const {
    const auto same = [](const Score& one, const Score& other) {
      return one.name == other.name && one.scope == other.scope;
    };
    const auto again =
        std::find_if(rows_.begin() + 1, rows_.end(), [&](const Score& row) { return same(row, rows_.front()); });
    const std::size_t length = again - rows_.begin();
    return rows_.size() >= 2 * length && std::equal(again, rows_.end(), rows_.begin(), same) ? length : rows_.size();
  }

  const Input& input_;
  ReportBuilder& builder_;
  std::vector<Score> rows_;
  std::string_view scope_;
  std::string_view line_before_;
  bool is_recognised_ = false;

  std::string_view test_;  // That libtest has started.
  bool has_outcome_ = false;
  bool awaits_totals_ = false;

  std::set<std::string_view> unfinished_;  // That Criterion has started.
  std::string_view analysed_;
};

}  // namespace

bool read_cargo_text(const Input& input, ReportBuilder& builder) {
  const auto has = [&](std::string_view mark) { return input.has(mark); };
  if (std::ranges::none_of(std::array{"bench:", "time: ", "time:\t", "\"bench\"", "\"benchmark-complete\""}, has))
    return false;
  CargoReader reader(input, builder);
  for (const std::string_view line : input.lines()) reader.read(line);
  return reader.finish();
}

}  // namespace whyslow::results
