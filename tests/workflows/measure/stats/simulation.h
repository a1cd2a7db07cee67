#pragma once

#include <cmath>
#include <numbers>
#include <random>
#include <string_view>

#include "workflows/measure/stats/run_order.h"
#include "workflows/measure/stats/sequence.h"
#include "workflows/measure/stats/verdict.h"

// Seeded machines whose true change is known, for tests and benchmarks of the verdicts.
namespace whyslow::stats::simulation {

enum class Noise { normal, heavy_tailed, two_modes, rare_mode, drifting, autocorrelated, bursts };
inline constexpr std::pair<Noise, std::string_view> kNoises[] = {
    {Noise::normal, "normal"},       {Noise::heavy_tailed, "heavy-tailed"},
    {Noise::two_modes, "two modes"}, {Noise::rare_mode, "one in five slow"},
    {Noise::drifting, "drifting"},   {Noise::autocorrelated, "autocorrelated"},
    {Noise::bursts, "busy spells"}};

// Gives the time of one run after another. Each kind of noise has 3% at its core.
class Machine {
 public:
  Machine(Noise noise, std::uint64_t seed) : noise_(noise), random_(seed), wander_(kDeviation * normal()) {}

  double run(double true_time) { return true_time * std::exp(next_log_factor()); }
  bool chance(double probability) { return uniform() < probability; }

 private:
  static constexpr double kDeviation = 0.03;

  // The standard library's distributions differ between implementations, and seeded results must not.
  double uniform() { return ((random_() >> 11) + 0.5) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  double next_log_factor() {
    const double core = kDeviation * normal();
    switch (noise_) {
      case Noise::heavy_tailed:  // Student's t with two degrees of freedom.
        return core / std::sqrt(-std::log(uniform()));
      case Noise::two_modes:
        return core + (chance(0.5) ? std::log(1.4) : 0);
      case Noise::rare_mode:
        return core + (chance(0.2) ? std::log(1.4) : 0);
      case Noise::drifting:
        return core + 0.005 * runs_++;
      case Noise::autocorrelated:
        return wander_ = 0.8 * wander_ + 0.6 * core;
      case Noise::bursts:  // A neighbour comes and goes, about every ten runs.
        busy_ = busy_ != chance(0.1);
        return core + (busy_ ? std::log(1.5) : 0);
      case Noise::normal:
        break;
    }
    return core;
  }

  Noise noise_;
  std::mt19937_64 random_;
  double wander_;
  int runs_ = 0;
  bool busy_ = false;
};

// Runs ABBA blocks and stops as whyslow does. `base` and `head` give the time of a side's next run.
template <typename Base, typename Head>
Case compare_until_clear(Base base, Head head, int most_runs = 100, double error_rate = kErrorBudget) {
  const LookPlan plan = plan_looks(error_rate);
  Case compared{.base = SideScores{}, .head = SideScores{}};
  for (int runs = 1;; ++runs) {
    for (const bool is_base : {base_goes_first(runs - 1), !base_goes_first(runs - 1)}) {
      SideScores& side = is_base ? *compared.base : *compared.head;
      side.order.push_back(compared.base->order.size() + compared.head->order.size());
      side.samples.push_back(is_base ? base() : head());
    }
    if (runs < most_runs && !plan.has_look_at(runs)) continue;
    compared.notes.clear();
    const Criteria criteria{.error_rate = plan.error_rate_at(runs), .final_samples = false};
    judge(compared, criteria);
    if (worth_more_runs(compared, criteria.threshold, most_runs, false)) continue;
    correct_for_stopping(compared, plan, criteria.threshold);
    return compared;
  }
}

struct Rates {
  double regressed = 0;
  double improved = 0;
  double unchanged = 0;
  double missed_truth = 0;  // The last interval did not hold the true change.
  double settled_by_eight_runs = 0;
  double mean_runs = 0;
  double mean_slowdown = 0;  // As estimated, over the trials that found one.
};

inline Rates rates_of(Noise noise, double slowdown, int trials, double error_rate = kErrorBudget) {
  Rates rates;
  for (int trial = 0; trial < trials; ++trial) {
    Machine machine(noise, trial + 1);
    const Case result =
        compare_until_clear([&] { return machine.run(1); }, [&] { return machine.run(1 + slowdown); }, 100, error_rate);
    const double part = 1.0 / trials;
    const std::size_t runs = result.head->samples.size();
    rates.regressed += part * (result.verdict == Verdict::regressed);
    rates.improved += part * (result.verdict == Verdict::improved);
    rates.unchanged += part * (result.verdict == Verdict::unchanged);
    rates.missed_truth +=
        part * (result.interval && (-slowdown < (*result.interval)[0] || -slowdown > (*result.interval)[1]));
    rates.settled_by_eight_runs += part * (runs <= 8);
    rates.mean_runs += part * runs;
    if (result.verdict == Verdict::regressed) rates.mean_slowdown -= part * result.improvement.value_or(0);
  }
  if (rates.regressed > 0) rates.mean_slowdown /= rates.regressed;
  return rates;
}

}  // namespace whyslow::stats::simulation
