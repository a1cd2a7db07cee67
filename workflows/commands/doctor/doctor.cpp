#include "workflows/commands/doctor/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "profilers/launch/process.h"
#include "support/failure.h"
#include "support/install_paths.h"
#include "support/machine.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/commands/doctor/machine_advice.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::doctor {
namespace {

Check check_git() {
  try {
    const auto git = launch::capture({.words = {"git", "--version"}});
    if (git.outcome.ok()) return {"git", Check::State::works, printable(trim(git.output))};
  } catch (const Failure& failure) {
    return {"git", Check::State::limited, failure.what(), "install git; without it, use --base-cmd and --head-cmd"};
  }
  return {"git", Check::State::limited, "'git --version' failed", "install git again"};
}

Check check_cache() {
  if (const auto folder = cache_folder()) return {"cache", Check::State::works, printable(folder->native())};
  return {"cache", Check::State::limited, "symbols and builds cannot be kept between runs",
          "set XDG_CACHE_HOME to a folder that you can write"};
}

}  // namespace

std::vector<Check> check_tools() { return {check_git(), check_cache()}; }

Check check_noise(int runs) {
  constexpr double kQuietSpread = 0.02;  // The default threshold.
  const std::vector<std::string> advice = noise_advice("/", usable_cpus());
  const launch::Command command{.words = {private_file("subject-dynamic"), "compute"},
                                .timeout = std::chrono::minutes(1)};
  std::vector<double> times;
  std::array<std::vector<double>, 2> sides;
  for (int run = 0; run < runs; ++run) {
    progress::update(fmt::format("timing a test program, run {} of {}", run + 1, runs));
    const launch::Outcome outcome = launch::run(command);
    if (!outcome.ok()) return {"noise", Check::State::broken, "the test program " + outcome.describe()};
    times.push_back(outcome.elapsed_ns);
    sides[(run + 1) / 2 % 2].push_back(outcome.elapsed_ns);
  }
  const double median = stats::median(times);
  const double spread = stats::robust_deviation(times) / median;
  Check check{"noise", spread <= kQuietSpread ? Check::State::works : Check::State::limited,
              fmt::format("{:.1f}% between {} runs of {}", 100 * spread, runs, format_duration(median))};
  if (const auto interval = stats::judge(sides[0], sides[1], Better::lower, {}).interval) {
    check.detail += fmt::format("; {} runs a side measure a change to within {:.1f}%", runs / 2,
                                50 * ((*interval)[1] - (*interval)[0]));
  }
  if (check.state != Check::State::works) {
    check.remedy = advice.empty() ? "allow more runs with --budget" : fmt::format("{}", fmt::join(advice, "\n"));
  }
  return check;
}

std::string report(std::span<const Check> checks) {
  std::size_t width = 0;
  for (const Check& check : checks) width = std::max(width, check.name.size());
  std::string text;
  std::vector<std::string_view> broken;
  for (const Check& check : checks) {
    const char* state = std::array{"ok", "limited", "BROKEN"}[static_cast<int>(check.state)];
    text += fmt::format("{:<8} {:<{}}  {}\n", state, check.name, width, check.detail);
    for (const std::string_view line : split(check.remedy, "\n"))
      text += fmt::format("{:<{}}-> {}\n", "", width + 11, line);
    if (check.state == Check::State::broken) broken.emplace_back(check.name);
  }
  if (broken.empty())
    return text + "\nAll four profilers work here. What is limited would only add detail or precision.\n";
  return text + fmt::format("\nA diagnosis here will lack: {}.\n", fmt::join(broken, ", "));
}

}  // namespace whyslow::doctor
