// Catch2's BENCHMARK. It can select only a test case, so the other benchmarks of that test case run too.

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "support/failure.h"
#include "support/text.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/harnesses.h"
#include "workflows/measure/harness/single_case.h"

namespace whyslow::harness {
namespace {

constexpr std::string_view kCatch2Result = "<BenchmarkResults ";

std::string catch2_test_spec(std::string_view name) {
  std::string spec;
  for (const char letter : name) {
    if (contains("\\,[]*~\"", {&letter, 1})) spec += '\\';
    spec += letter;
  }
  return spec;
}

class Catch2 : public SingleCaseHarness {
  struct Benchmark {
    std::size_t number = 0;  // Within its test case.
    double sample_ns = 0;
    double test_sample_ns = 0;  // For one sample of each benchmark of the test case.
  };

  static fs::path report_file(const Invocation& invocation) { return invocation.scratch / "report.xml"; }

  static launch::Command with_report(const Invocation& invocation) {
    launch::Command command = invocation.command;
    remove_options(command.words, "-r --reporter -o --out");
    std::erase(command.words, "--benchmark-no-analysis");
    command.words.insert(command.words.end(), {"--reporter", "xml", "--out", report_file(invocation)});
    add_unless_given(command.words, "--benchmark-resamples", "100");
    add_unless_given(command.words, "--benchmark-warmup-time", "10");
    return command;
  }

  // Only running a test case shows its benchmarks.
  std::vector<ListedCase> find_cases(const Invocation& invocation) override {
    launch::Command listing = with_report(invocation);
    remove_options(listing.words, "--benchmark-samples");
    listing.words.insert(listing.words.end(), {"--benchmark-samples", "2"});
    output_of_listing(listing);
    pugi::xml_document report;
    if (!report.load_file(report_file(invocation).c_str())) return {};
    benchmarks_.clear();
    std::vector<ListedCase> cases;
    for (const pugi::xpath_node& test : report.select_nodes("//TestCase")) {
      const std::string test_name = test.node().attribute("name").value();
      const std::size_t first = cases.size();
      std::map<std::string, int> namesakes;
      double test_sample_ns = 0;
      for (const pugi::xpath_node& found : test.node().select_nodes(".//BenchmarkResults")) {
        const pugi::xml_node result = found.node();
        std::string name = result.attribute("name").value();
        if (const int number = ++namesakes[name]; number > 1) name += fmt::format(" #{}", number);
        const double sample_ns =
            result.child("mean").attribute("value").as_double() * result.attribute("iterations").as_double();
        test_sample_ns += sample_ns;
        benchmarks_.push_back({cases.size() - first, sample_ns});
        cases.push_back({{name}, test_name, cases.size(), test_name});
      }
      for (Benchmark& benchmark : std::span(benchmarks_).subspan(first)) benchmark.test_sample_ns = test_sample_ns;
    }
    return cases;
  }

  launch::Command command_for(const ListedCase& listed, const Invocation& invocation, Purpose purpose) override {
    // Its samples are short and 100 by default, which is too little time for a profile.
    constexpr double kScoredNs = 50e6, kProfiledNs = 400e6, kLongestTestOverCase = 8, kFewestSamples = 5,
                     kMostSamples = 20'000;
    launch::Command command = with_report(invocation);
    remove_operands(
        command.words, started_program(command).position + 1,
        "--reporter --out -c --section -n --name -x --abortx -w --warn -d --durations -D --min-duration -v "
        "--verbosity --order --rng-seed --use-colour --colour-mode --benchmark-samples --benchmark-resamples "
        "--benchmark-confidence-interval --benchmark-warmup-time");
    const Benchmark& benchmark = benchmarks_[listed.program];
    const double sample_ns = std::max({benchmark.sample_ns, benchmark.test_sample_ns / kLongestTestOverCase, 1.0});
    const double samples = (purpose == Purpose::score ? kScoredNs : kProfiledNs) / sample_ns;
    add_unless_given(command.words, "--benchmark-samples",
                     fmt::format("{:.0f}", std::clamp(samples, kFewestSamples, kMostSamples)));
    command.words.push_back(catch2_test_spec(listed.id));
    return command;
  }

  results::Report report_of(const ListedCase& listed, const Invocation& invocation) override {
    results::Report report = read_report(report_file(invocation));
    const std::size_t number = benchmarks_[listed.program].number;
    if (number >= report.scores.size()) throw Failure("its test case ran fewer benchmarks than before");
    report.scores = {report.scores[number]};
    return report;
  }

  // The report is written as the benchmarks run.
  TimedLoop timed_loop(const ListedCase& listed, const Invocation& invocation) override {
    const auto is_running = [file = report_file(invocation), number = benchmarks_[listed.program].number] {
      const std::string report = try_read_file(file).value_or("");
      std::size_t started = 0;
      for (std::size_t at = 0; (at = report.find(kCatch2Result, at)) != std::string::npos; ++at) ++started;
      return started == number + 1 && report.find("<mean", report.rfind(kCatch2Result)) == std::string::npos;
    };
    return {.loop = {"BenchmarkFunction::model", "Chronometer::measure"},
            .outside = "__libc_start_main",
            .is_running = is_running};
  }

  std::vector<Benchmark> benchmarks_;
};

}  // namespace

// By the name of the class that wraps each benchmark, which a stripped program keeps too.
bool is_catch2(const launch::Command& command) {
  return program_holds(started_program(command).path, {"N5Catch9Benchmark6Detail17BenchmarkFunction5model"});
}

std::unique_ptr<Harness> make_catch2() { return std::make_unique<Catch2>(); }

}  // namespace whyslow::harness
