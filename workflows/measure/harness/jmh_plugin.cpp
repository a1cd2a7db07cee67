// Gradle's and sbt's plugins start JMH from a daemon, with options that only their build files can set.

#include <fmt/core.h>
#include <re2/re2.h>

#include "profilers/jvm/jmh_builds.h"
#include "support/failure.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/harnesses.h"

namespace whyslow::harness {
namespace {

struct DirectJmh {
  std::string tool;
  std::string build;
  std::string command;
};

std::string jmh_with(std::string_view arguments) {
  const std::vector<std::string_view> words = split(arguments);
  return std::string(trim(
      fmt::format("{} {}", jvm::kRunGatheredJmh, shell_line(std::vector<std::string>(words.begin(), words.end())))));
}

// The user's other words stay: they may choose the project, set its properties or keep the tool offline.
std::optional<DirectJmh> direct_jmh_for(const launch::Command& command) {
  static const RE2 gradle_task("(.*:)?jmh"), sbt_task(R"((.*;\s*)?((?:[\w.-]+\s*/\s*)?)[jJ]mh\s*[:/]\s*run(\s.*)?)");
  const std::size_t first = started_program(command).position;
  const std::string tool = fs::path(command.words[first]).filename();
  if (!is_one_of(tool, "gradle gradlew sbt")) return std::nullopt;
  std::vector<std::string> words = command.words;
  for (std::size_t at = first + 1; at < words.size(); ++at) {
    if (tool != "sbt" && RE2::FullMatch(words[at], gradle_task)) {
      words[at] += "Jar";
      const std::string arguments = option_value(words, "--jmhArgs").value_or("");
      remove_options(words, "--jmhArgs");
      return DirectJmh{"Gradle", jvm::gather_jmh_from_gradle(shell_line(words)), jmh_with(arguments)};
    }
    std::string earlier, project, arguments;
    if (tool == "sbt" && RE2::FullMatch(words[at], sbt_task, &earlier, &project, &arguments)) {
      words[at] = fmt::format("{}export {}Jmh/fullClasspathAsJars", earlier, project);
      words.insert(words.begin() + first + 1, {"-batch", "-error"});
      return DirectJmh{"sbt", jvm::gather_jmh_from_sbt(shell_line(words)), jmh_with(arguments)};
    }
  }
  return std::nullopt;
}

class JmhPlugin : public Harness {
 public:
  std::vector<Selection> list_cases(const Invocation& invocation) override { throw refusal(invocation); }
  ScoredRun score(const Invocation& invocation) override { throw refusal(invocation); }
  ProfiledRun profile(const Invocation& invocation, profilers::Request /*request*/) override {
    throw refusal(invocation);
  }

 private:
  static Failure refusal(const Invocation& invocation) {
    const auto direct = direct_jmh_for(invocation.command);
    if (!direct) return Failure("the command runs neither Gradle's jmh task nor sbt's Jmh/run");
    return Failure(fmt::format(
        "whyslow cannot choose or profile JMH's benchmarks through {}. Let it only build them, and run JMH itself:\n"
        "  --build {} -- {}\nOptions that the build file gives JMH go after that command.",
        direct->tool, shell_line({&direct->build, 1}), direct->command));
  }
};

}  // namespace

bool is_jmh_plugin(const launch::Command& command) { return direct_jmh_for(command).has_value(); }

std::unique_ptr<Harness> make_jmh_plugin() { return std::make_unique<JmhPlugin>(); }

}  // namespace whyslow::harness
