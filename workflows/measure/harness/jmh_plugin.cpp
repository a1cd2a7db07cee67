// Gradle's and sbt's plugins start JMH from a daemon, with options that only their build files can set.

#include <fmt/core.h>
#include <re2/re2.h>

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

std::optional<DirectJmh> direct_jmh_for(const launch::Command& command) {
  static const RE2 gradle_task("((?:.*:)?)jmh"),
      sbt_task(R"((?:.*;)?\s*((?:[\w.-]+\s*/\s*)?)[jJ]mh\s*[:/]\s*run(\s.*)?)");
  const std::size_t first = started_program(command).position;
  const std::string tool = shell_line({&command.words[first], 1}), name = fs::path(command.words[first]).filename();
  for (const std::string& word : std::span(command.words).subspan(first + 1)) {
    std::string project, arguments;
    if (is_one_of(name, "gradle gradlew") && RE2::FullMatch(word, gradle_task, &project)) {
      const std::string folder = replace_all(project.substr(project.starts_with(':') ? 1 : 0), ":", "/");
      return DirectJmh{"Gradle",
                       fmt::format("{} {}jmhJar && cp {}build/libs/*-jmh.jar benchmarks.jar", tool, project, folder),
                       "java -jar benchmarks.jar"};
    }
    if (name == "sbt" && RE2::FullMatch(word, sbt_task, &project, &arguments)) {
      const std::vector<std::string_view> pieces = split(arguments);
      const std::vector<std::string> words(pieces.begin(), pieces.end());
      return DirectJmh{
          "sbt",
          fmt::format(R"(mkdir -p jmh-jars && {0} -batch -error "{1}Jmh/compile" "export {1}Jmh/fullClasspathAsJars")"
                      R"( | tail -1 | tr : "\n" | xargs -d "\n" cp -t jmh-jars)",
                      tool, project),
          std::string(trim("java -cp 'jmh-jars/*' org.openjdk.jmh.Main " + shell_line(words)))};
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
