#include "workflows/measure/workloads.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/failure.h"
#include "support/text.h"
#include "workflows/measure/settings/case_filter.h"
#include "workflows/measure/settings/command_line.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow {
namespace {

// One side's program, with the parameters filled in.
struct ListedProgram {
  Benchmark benchmark;
  std::shared_ptr<harness::Harness> harness;
  std::vector<harness::Selection> cases;
};

ListedProgram list_program(const Benchmark& filled, const SideToRun& side, bool is_base, const fs::path& log_folder) {
  ListedProgram program{filled};
  program.benchmark.command = command_of(filled, is_base);
  const launch::Command command{.words = program.benchmark.command, .folder = side.root};
  program.harness = harness::harness_for(command, filled.harness);
  try {
    program.cases = Runner(program.benchmark, side, program.harness, {}, log_folder / side.name).list_cases();
  } catch (const Failure& failure) {
    if (!filled.harness.empty() || failure.status() != ExitStatus::benchmark_failed) throw;
    throw Failure(
        fmt::format("the {} does not list its cases as its harness should: {}\nIf it is broken, mend it. Otherwise "
                    "say --harness program to run it as it is and read the results that it prints, or --harness "
                    "time to time the whole process.",
                    side.name, trim(failure.what())),
        ExitStatus::benchmark_failed);
  }
  return program;
}

struct Candidate {
  Workload workload;
  harness::Selection selection;
  std::shared_ptr<const std::vector<ListedProgram>> programs;
};

void add_candidates(const Benchmark& benchmark, const ParameterValues& values, const std::vector<SideToRun>& sides,
                    const fs::path& log_folder, std::vector<Candidate>& candidates) {
  const Benchmark filled = with_values(benchmark, values);
  const auto programs = std::make_shared<std::vector<ListedProgram>>();
  for (const SideToRun& side : sides) {
    programs->push_back(list_program(filled, side, programs->empty() && sides.size() > 1, log_folder));
  }
  std::set<std::pair<std::string, ParameterValues>> seen;
  for (auto program = programs->rbegin(); program != programs->rend(); ++program) {
    for (const harness::Selection& selection : program->cases) {
      if (!seen.emplace(selection.name, selection.params).second) continue;
      Workload workload{case_name(benchmark, selection), values, filled};
      workload.params.insert(selection.params.begin(), selection.params.end());
      candidates.push_back({std::move(workload), selection, programs});
    }
  }
}

void apply_filter(const std::string& pattern, std::vector<Candidate>& candidates) {
  constexpr std::size_t kMostNamesShown = 10;
  const CaseFilter filter(pattern);
  const auto fails = [&](const Candidate& entry) { return !filter.passes(entry.workload.name, entry.workload.params); };
  if (!std::ranges::all_of(candidates, fails)) {
    std::erase_if(candidates, fails);
    for (Candidate& candidate : candidates) {
      // The command stands in for a name only until the program prints the names of its cases.
      if (candidate.workload.benchmark.name.empty()) candidate.workload.filter = pattern;
    }
    return;
  }
  std::vector<std::string> names;
  for (Candidate& candidate : candidates) {
    if (names.size() < kMostNamesShown)
      names.push_back(case_title({candidate.workload.name, candidate.workload.params}));
    candidate.workload.filter = pattern;
  }
  // A program that does not list its cases may still print some that match.
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.selection.name.empty(); });
  if (!candidates.empty()) return;
  throw Failure(names.empty() ? std::string("the benchmark lists no cases")
                              : fmt::format("no case matches --filter '{}'. Among the cases are: {}", pattern,
                                            fmt::join(names, ", ")));
}

}  // namespace

std::string case_name(const Benchmark& benchmark, const harness::Selection& selection) {
  if (!selection.name.empty()) return benchmark.name.empty() ? selection.name : benchmark.name + "/" + selection.name;
  if (!benchmark.name.empty()) return benchmark.name;
  const std::vector<std::string>& words = benchmark.command;
  return words.size() == 3 && words == launch::shell(words[2]) ? words[2] : fmt::format("{}", fmt::join(words, " "));
}

std::vector<Workload> plan_workloads(const Settings& settings, const std::vector<SideToRun>& sides,
                                     const fs::path& log_folder) {
  std::vector<Candidate> candidates;
  for (const Benchmark& benchmark : settings.benchmarks) {
    for (const ParameterValues& values : combinations_of(benchmark)) {
      add_candidates(benchmark, values, sides, log_folder, candidates);
    }
  }
  apply_filter(settings.filter, candidates);

  std::vector<Workload> workloads;
  for (std::size_t number = settings.shard.index - 1; number < candidates.size(); number += settings.shard.count) {
    Candidate& candidate = candidates[number];
    const std::string log_prefix = candidates.size() > 1 ? fmt::format("case-{}.", number + 1) : "";
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const ListedProgram& program = (*candidate.programs)[side];
      candidate.workload.runners.push_back(
          std::ranges::count(program.cases, candidate.selection) == 0
              ? nullptr
              : std::make_shared<Runner>(program.benchmark, sides[side], program.harness, candidate.selection,
                                         log_folder / (log_prefix + sides[side].name)));
      candidate.workload.commits.push_back(sides[side].commit);
    }
    workloads.push_back(std::move(candidate.workload));
  }
  for (Workload& workload : workloads)
    workload.error_rate = stats::kErrorBudget / settings.shard.count / workloads.size();
  return workloads;
}

}  // namespace whyslow
