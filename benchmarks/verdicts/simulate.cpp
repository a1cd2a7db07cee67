// simulate TRIALS: for each kind of noise and true slowdown, how often each method reports a change. Prints TSV.
#include <fmt/core.h>

#include "support/text.h"
#include "tests/workflows/measure/stats/simulation.h"
#include "workflows/measure/stats/summary.h"

namespace {

using namespace whyslow::stats;
using simulation::Machine;

constexpr double kThreshold = 0.02;

struct Summary {
  double mean = 0;
  double relative_deviation = 0;
};

Summary ten_runs(Machine& machine, double true_time) {
  std::vector<double> times(10);
  for (double& time : times) time = machine.run(true_time);
  const double centre = mean(times);
  double squares = 0;
  for (const double time : times) squares += (time - centre) * (time - centre);
  return {centre, std::sqrt(squares / (times.size() - 1)) / centre};
}

// Each method gives the slowdown that it reports, or 0.

// Ten runs of one side, then ten of the other. It prints "R ± E times faster"; a reader believes R - E > 1.
double as_hyperfine(Machine& machine, double slowdown) {
  const Summary base = ten_runs(machine, 1);
  const Summary head = ten_runs(machine, 1 + slowdown);
  const double ratio = std::max(head.mean / base.mean, base.mean / head.mean);
  const double error = ratio * std::hypot(base.relative_deviation, head.relative_deviation);
  return ratio - 1 > std::max(error, kThreshold) ? head.mean / base.mean - 1 : 0;
}

double as_one_block(Machine& machine, double slowdown) {
  double base = machine.run(1);
  double head = machine.run(1 + slowdown);
  head += machine.run(1 + slowdown);
  base += machine.run(1);
  return std::abs(head / base - 1) > kThreshold ? head / base - 1 : 0;
}

// Any report is an alarm where nothing changed; elsewhere only one in the right direction counts.
double alarm_rate(double (*method)(Machine&, double), simulation::Noise noise, double slowdown, int trials) {
  double alarms = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Machine machine(noise, trial + 1);
    const double reported = method(machine, slowdown);
    alarms += slowdown == 0 ? reported != 0 : reported > 0;
  }
  return alarms / trials;
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  const int trials = whyslow::parse_number<int>(count > 1 ? words[1] : "").value_or(2000);
  fmt::print("noise\tslowdown\twhyslow\tunchanged\tmissed\truns\tby_eight\thyperfine\tblock\n");
  for (const auto& [noise, name] : simulation::kNoises) {
    for (const double slowdown : {0.0, 0.05, 0.3}) {
      const simulation::Rates rates = simulation::rates_of(noise, slowdown, trials);
      fmt::print("{}\t{}\t{:.4f}\t{:.4f}\t{:.4f}\t{:.1f}\t{:.4f}\t{:.4f}\t{:.4f}\n", name, slowdown,
                 rates.regressed + (slowdown == 0 ? rates.improved : 0), rates.unchanged, rates.missed_truth,
                 rates.mean_runs, rates.settled_by_eight_runs, alarm_rate(as_hyperfine, noise, slowdown, trials),
                 alarm_rate(as_one_block, noise, slowdown, trials));
    }
  }
}
