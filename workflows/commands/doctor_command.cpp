#include "support/progress.h"
#include "workflows/commands/command.h"
#include "workflows/commands/doctor/doctor.h"

namespace whyslow::commands {
namespace {

constexpr int kFewestNoiseRuns = 10;
constexpr int kMostNoiseRuns = 10'000;

void declare_doctor(po::options_description& options) {
  options.add_options()("runs", po::value<int>()->value_name("N")->default_value(32, ""),
                        "timed runs that measure the noise (default: 32)");
}

ExitStatus run_doctor(const Arguments& arguments) {
  if (!arguments.operands.empty() || !arguments.command.empty()) throw Failure("doctor takes no files and no command.");
  const int runs = arguments.get<int>("runs");
  if (runs < kFewestNoiseRuns || runs > kMostNoiseRuns) throw Failure("--runs must be between 10 and 10000.");
  progress::stage("trying the profilers");
  std::vector<doctor::Check> checks = doctor::check_profilers();
  for (doctor::Check& check : doctor::check_tools()) checks.push_back(std::move(check));
  progress::stage("measuring the noise");
  checks.push_back(doctor::check_noise(runs));
  print(doctor::report(checks));
  return ExitStatus::done;
}

const Registration kDoctor({.name = "doctor",
                            .position = 120,
                            .summary = "check which profilers work on this machine, and how noisy it is",
                            .usage = {"doctor [--runs N]"},
                            .examples = {"whyslow doctor", "whyslow doctor --runs 200"},
                            .declare = declare_doctor,
                            .run = run_doctor});

}  // namespace
}  // namespace whyslow::commands
