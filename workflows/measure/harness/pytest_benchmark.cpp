// pytest-benchmark, through the plugin in whyslow_pytest.py.

#include "profilers/launch/variables.h"
#include "support/install_paths.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/harnesses.h"
#include "workflows/measure/harness/single_case.h"

namespace whyslow::harness {
namespace {

class PytestBenchmark : public SingleCaseHarness {
 public:
  std::optional<std::vector<fs::path>> code_files(const launch::Command& /*command*/) override { return imports_; }

 private:
  // A copy, since Python writes beside what it imports.
  static launch::Command with_plugin(const Invocation& invocation) {
    launch::Command command = invocation.command;
    const fs::path folder = invocation.scratch / "plugin";
    write_file(folder / "whyslow_pytest.py", read_file(private_file("whyslow_pytest.py")));
    for (std::string& word : command.words) {
      if (word.starts_with("PYTHONPATH=")) word += ':' + folder.string();
    }
    launch::prepend_to_variable(command, "PYTHONPATH", folder);
    command.words.insert(command.words.end(), {"-p", "whyslow_pytest"});
    return command;
  }

  std::vector<ListedCase> find_cases(const Invocation& invocation) override {
    launch::Command listing = with_plugin(invocation);
    listing.words.emplace_back("--collect-only");
    listing.environment["WHYSLOW_PYTEST_LISTING"] = invocation.scratch / "listing";
    output_of_listing(listing);
    const std::string text = try_read_file(invocation.scratch / "listing").value_or("");
    const std::vector<std::string_view> fields = split(text, {"\0", 1});
    const std::string imports = try_read_file(invocation.scratch / "listing.imports").value_or("");
    for (const std::string_view file : split(imports, {"\0", 1})) imports_.emplace_back(file);
    std::vector<ListedCase> cases;
    files_.clear();
    for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
      const std::string name(fields[at]), id(fields[at + 1]);
      cases.push_back({{name}, id.substr(0, id.rfind("::" + name)), files_.size(), id});
      files_.emplace_back(fields[at + 2]);
    }
    return cases;
  }

  launch::Command command_for(const ListedCase& listed, const Invocation& invocation, Purpose purpose) override {
    launch::Command command = with_plugin(invocation);
    command.environment["WHYSLOW_PYTEST_FILE"] = files_[listed.program];
    command.environment["WHYSLOW_PYTEST_TEST"] = listed.id;
    // The default is 1 s. The same time says more when it is spread over processes.
    add_unless_given(command.words, "--benchmark-max-time", purpose == Purpose::score ? "0.2" : "1");
    remove_options(command.words, "--benchmark-json");
    command.words.push_back("--benchmark-json=" + (invocation.scratch / "report.json").string());
    return command;
  }

  results::Report report_of(const ListedCase& /*listed*/, const Invocation& invocation) override {
    const fs::path file = invocation.scratch / "report.json";
    if (try_read_file(file).value_or("").empty())
      return {.scores = {{.error = "the test ran no benchmark", .skipped = true}}};
    return read_report(file);
  }

  TimedLoop timed_loop(const ListedCase& /*listed*/, const Invocation& /*invocation*/) override {
    return {{"BenchmarkFixture._make_runner."}, "pytest_cmdline_main"};
  }

  std::vector<fs::path> files_, imports_;
};

}  // namespace

// Also `python -m pytest` and `uv run pytest`.
bool is_pytest(const launch::Command& command) {
  const std::size_t first = started_program(command).position;
  for (std::size_t at = first; at < command.words.size(); ++at) {
    const bool is_run = at == first || is_one_of(command.words[at - 1], "-m run");
    if (is_run && is_one_of(fs::path(command.words[at]).filename().native(), "pytest pytest-3 py.test py.test-3"))
      return true;
  }
  return false;
}

std::unique_ptr<Harness> make_pytest_benchmark() { return std::make_unique<PytestBenchmark>(); }

}  // namespace whyslow::harness
