#include "workflows/measure/harness/harness.h"

#include <fmt/format.h>

#include "profilers/jvm/java_command.h"
#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "workflows/measure/harness/google_benchmark.h"
#include "workflows/measure/harness/harnesses.h"
#include "workflows/measure/harness/java.h"
#include "workflows/measure/harness/jmh.h"
#include "workflows/measure/harness/plain_program.h"

namespace whyslow::harness {
namespace {

struct KnownHarness {
  std::string_view name;
  bool (*recognises)(const launch::Command&);
  std::unique_ptr<Harness> (*make)();
};

// The first that recognises a command gets it.
constexpr KnownHarness kHarnesses[] = {
    {"jmh", is_jmh, make_jmh},
    {"jmh-plugin", is_jmh_plugin, make_jmh_plugin},
    {"java", jvm::runs_java, make_java},
    {"gbench", is_google_benchmark, make_google_benchmark},
    {"go", is_go_benchmark, make_go_benchmark},
    {"cargo", is_cargo_bench, make_cargo_bench},
    {"pytest", is_pytest, make_pytest_benchmark},
    {"catch2", is_catch2, make_catch2},
    {"program", [](const launch::Command&) { return true; }, make_program},
    {"time", [](const launch::Command&) { return false; }, make_timed_program},
};

}  // namespace

std::vector<std::set<ProfileKind>> Harness::profile_groups(const std::set<ProfileKind>& kinds,
                                                           profilers::Backend backend) const {
  return profilers::runs_for(kinds, backend);
}

std::unique_ptr<Harness> harness_for(const launch::Command& command, const std::string& name) {
  for (const KnownHarness& known : kHarnesses) {
    if (name.empty() ? known.recognises(command) : name == known.name) return known.make();
  }
  throw Failure(fmt::format("'{}' is not a harness: choose from {}", name, fmt::join(harness_names(), ", ")));
}

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  for (const KnownHarness& known : kHarnesses) names.emplace_back(known.name);
  return names;
}

}  // namespace whyslow::harness
