#include "workflows/measure/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/progress.h"
#include "support/text.h"
#include "workflows/measure/trial.h"

namespace whyslow {
namespace {

// The same benchmark, with no parameter smaller and some numeric one larger.
bool is_larger(const Workload& workload, const Workload& than) {
  if (workload.name != than.name || workload.params.size() != than.params.size()) return false;
  return workload.params != than.params && std::ranges::all_of(workload.params, [&](const auto& parameter) {
           const auto other = than.params.find(parameter.first);
           if (other == than.params.end()) return false;
           const auto other_size = parse_number<double>(other->second);
           return parameter.second == other->second ||
                  (other_size && parse_number<double>(parameter.second) > other_size);
         });
}

void skip_sizes_past_a_timeout(Trial& trial, std::span<const Trial> earlier) {
  for (const Trial& smaller : earlier) {
    for (std::size_t side = 0; side < trial.workload().runners.size(); ++side) {
      if (smaller.status_of(side) == Status::timeout && trial.status_of(side) == Status::ok &&
          is_larger(trial.workload(), smaller.workload())) {
        trial.skip(side, case_title({smaller.workload().name, smaller.workload().params}) + " timed out");
      }
    }
  }
}

std::string rough_time(Seconds time) {
  constexpr double kLongestInSeconds = 120;
  return time.count() <= kLongestInSeconds ? fmt::format("{:.0f} s", std::ceil(time.count()))
                                           : fmt::format("{:.0f} min", time.count() / 60);
}

void announce_time(std::span<const Trial> trials) {
  Seconds least{}, most{};
  for (const Trial& trial : trials) {
    least += trial.least_time_left();
    most += trial.most_time_left();
  }
  if (most == Seconds{}) return;
  const std::string limit = rough_time(least) == rough_time(most) ? "" : ", and at most " + rough_time(most);
  progress::note(fmt::format("measuring will take about {}{}{}", rough_time(least),
                             limit.empty() ? "" : " if the answer is clear", limit));
}

std::string stage_name(const Workload& workload, std::size_t number, std::size_t count) {
  const std::string place = count > 1 ? fmt::format(" ({} of {})", number + 1, count) : "";
  return fmt::format("measuring {}{}", case_title({workload.name, workload.params}), place);
}

}  // namespace

Measurement measure(const std::vector<Workload>& workloads, const MeasureOptions& options) {
  std::set<std::string> reported;
  std::vector<Trial> trials;
  trials.reserve(workloads.size());
  if (options.warm_up && !options.quiet && !workloads.empty()) progress::stage("warming up");
  for (const Workload& workload : workloads) {
    Trial& trial = trials.emplace_back(workload, options.for_gate, reported);
    trial.start_order_at(options.first_round);
    if (!options.warm_up) continue;
    if (!options.quiet) progress::update(case_title({workload.name, workload.params}));
    skip_sizes_past_a_timeout(trial, std::span(trials).first(trials.size() - 1));
    trial.warm_up();
  }
  if (!options.quiet) announce_time(trials);

  Seconds later{};
  for (const Trial& trial : trials) later += trial.most_time_left();
  Measurement measurement;
  for (std::size_t number = 0; number < trials.size(); ++number) {
    Trial& trial = trials[number];
    later -= trial.most_time_left();
    while (!trial.is_finished()) {
      if (!options.quiet && trial.rounds() == 0) progress::stage(stage_name(trial.workload(), number, trials.size()));
      if (!options.quiet)
        progress::update(fmt::format("run {} a side", trial.rounds() + 1), later + trial.most_time_left());
      trial.run_round();
    }
    trial.add_results(number, measurement);
  }
  if (measurement.cases.empty() && !workloads.empty() && !workloads.front().filter.empty()) {
    throw Failure(fmt::format("no case matches --filter '{}'", workloads.front().filter));
  }
  return measurement;
}

ExitStatus exit_status_of(const std::vector<Case>& cases, bool fail_on_regression) {
  if (fail_on_regression && std::ranges::any_of(cases, &Case::trips_gate)) return ExitStatus::gate_tripped;
  return std::ranges::any_of(cases, has_failed) ? ExitStatus::benchmark_failed : ExitStatus::done;
}

}  // namespace whyslow
