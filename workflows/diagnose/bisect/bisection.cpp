#include "workflows/diagnose/bisect/bisection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/fingerprint.h"
#include "support/install_paths.h"
#include "support/interrupt.h"
#include "support/lists.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/diagnose/bisect/commit_runs.h"
#include "workflows/diagnose/bisect/git_history.h"
#include "workflows/diagnose/bisect/saved_steps.h"
#include "workflows/diagnose/diagnosis.h"
#include "workflows/measure/sides.h"

namespace whyslow::bisect {
namespace {

revisions::Selection ends_of(const revisions::Repository& repository, const Settings& settings) {
  if (settings.base.empty() || settings.heads.size() > 1 || !settings.revert.empty() || settings.shard.count > 1) {
    throw Failure("bisect takes --base REV and at most one --head REV; not --base-cmd, --revert or --shard.");
  }
  revisions::Selection ends{settings.base, settings.heads.empty() ? "" : settings.heads.front()};
  const std::string head_name = ends.head.empty() ? "HEAD" : ends.head;
  const std::string base = repository.resolve(ends.base, head_name).hash;
  const std::string head = repository.resolve(head_name).hash;
  if (repository.is_ancestor(base, head)) return ends;
  if (repository.is_ancestor(head, base)) {
    throw Failure(
        fmt::format("{} is older than {}. Swap --base and --head: bisect finds speed-ups too.", head_name, ends.base));
  }
  ends.base = repository.resolve(ends.base + "...", head_name).hash;
  progress::note(
      fmt::format("{} is not an ancestor of {}, so the search starts at their merge base", settings.base, head_name));
  return ends;
}

// One file for each question that a bisection can ask. Those that nobody resumed are removed after a week.
fs::path saved_steps_file(const revisions::Builder& builder, const revisions::Sides& ends, const Settings& settings) {
  const auto cache = cache_folder();
  if (!cache) return {};
  const fs::path folder = *cache / "bisections";
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::hours(7 * 24);
  std::error_code absent;
  for (const auto& file : fs::directory_iterator(folder, absent)) {
    if (file.last_write_time(absent) < oldest) fs::remove(file, absent);
  }
  std::vector<std::string> facts{builder.recipe_digest(), id_of(ends.base), id_of(ends.head),
                                 ends.base.tree,          ends.head.tree,   settings.filter};
  for (const Benchmark& one : settings.benchmarks) {
    facts.insert(facts.end(), {one.name, shell_line(one.command), one.setup, one.check, one.cleanup, one.harness,
                               fmt::format("{} {} {} {}", one.threshold, one.timeout.count(), one.budget.count(),
                                           one.runs.value_or(0))});
    for (const Parameter& parameter : one.params) facts.push_back(parameter.name + shell_line(parameter.values));
  }
  return folder / fingerprint(shell_line(facts));
}

// "WORKLOAD CASE CHANGE THRESHOLD" for the worst change, or nothing. A main score goes before further ones, and a
// regression before an improvement.
std::string choose_target(const MeasuredPair& ends) {
  const std::vector<Case>& cases = ends.measurement.cases;
  std::vector<size_t> changed;
  for (size_t index = 0; index < cases.size(); ++index) {
    if (ends.real_change(index)) changed.push_back(index);
  }
  if (changed.empty()) return {};
  const auto change_of = [&](size_t index) { return ends.real_change(index).value_or(0); };
  const size_t worst = *std::ranges::max_element(changed, {}, [&](size_t index) {
    return std::tuple(!cases[index].secondary, change_of(index) > 0, std::abs(change_of(index)));
  });
  std::set<std::string> others;  // --filter cannot choose among the metrics of one case.
  for (const size_t index : changed) others.insert(case_title({cases[index].name, cases[index].params}));
  others.erase(case_title({cases[worst].name, cases[worst].params}));
  progress::note(fmt::format(
      "{} is {} at the head{}", case_title(cases[worst]), describe_change(change_of(worst)),
      others.empty() ? "" : fmt::format(". {} more changed; --filter chooses another to bisect", others.size())));
  const Target target = Target::of(ends, worst);
  const double threshold = ends.workloads[ends.measurement.sources[worst].workload].benchmark.threshold;
  return fmt::format("{} {} {} {}", target.workload, target.entry, change_of(worst), threshold);
}

Run run_of(const MeasuredPair& pair, Result result, ProfiledCases diagnosed = {}) {
  result.sides = {pair.sides[0].description, pair.sides[1].description};
  for (SideDescription& side : result.sides) side.command = shell_line(pair.workloads.at(0).benchmark.command);
  return assemble_run(std::move(result), pair.measurement, std::move(diagnosed));
}

// Puts the cases of `part` before those of `whole`, and its sides in place of the others.
void prepend(Run part, Run& whole) {
  const size_t count = part.result.cases.size();
  for (auto& [index, captures] : whole.captures) part.captures[index + count] = std::move(captures);
  whole.captures = std::move(part.captures);
  whole.result.cases.insert(whole.result.cases.begin(), part.result.cases.begin(), part.result.cases.end());
  whole.result.sides = part.result.sides;
  add_each_once(whole.result.warnings, part.result.warnings);
}

Culprit culprit_of(const Step& step, const revisions::BuiltSide& side, Result& result) {
  if (step.span.newer == kUncommitted && step.untested.empty()) return {"", "uncommitted changes"};
  Culprit culprit{side.description.commit, side.description.subject, step.untested};
  if (!step.untested.empty()) {
    add_once(result.warnings,
             fmt::format("The culprit may also lie in the {} before it, which could not be built or run: {:.7}..{:.7}",
                         count_of(step.untested.size(), "commit"), step.span.older, step.untested.back()));
  }
  return culprit;
}

Run explain_steps(FoundSteps& found, CommitRuns& runs, const Settings& settings, const Result& header,
                  const RunFolderWriter& folder) {
  Run run{header};
  std::vector<Culprit> culprits;
  Settings for_each = settings;
  if (for_each.confirm_budget) *for_each.confirm_budget /= std::max<size_t>(found.steps.size(), 1);
  // The largest last, so that the sides and changes in the run folder are its own.
  for (auto step = found.steps.rbegin(); step != found.steps.rend(); ++step) {
    // After a signal the remaining culprits are still told, without their causes.
    const bool is_interrupted = interrupting_signal() != 0;
    const auto deferred = is_interrupted ? std::make_unique<DeferredInterrupt>() : nullptr;
    const auto pair = runs.measured(step->span);
    if (!pair) {
      found.unresolved.push_back(step->span);
      continue;
    }
    Run part =
        run_of(*pair, header,
               is_interrupted ? ProfiledCases()
                              : diagnose_cases(pair->measurement, pair->sides, for_each, header.invocation, folder));
    add_each_once(part.result.warnings, source_warnings(pair->sides[0], pair->sides[1]));
    for (Case& entry : part.result.cases) {
      if (found.steps.size() > 1)
        entry.params["at"] = step->span.newer == kUncommitted ? step->span.newer : short_commit(step->span.newer);
    }
    culprits.insert(culprits.begin(), culprit_of(*step, pair->sides[1], part.result));
    prepend(std::move(part), run);
  }
  run.result.culprits = culprits;
  return run;
}

std::string describe_unresolved(const FoundSteps& found, const Span& whole, bool has_culprit) {
  std::vector<std::string> parts;
  for (const Span& span : found.unresolved) {
    parts.push_back(fmt::format("{} over {:.7}..{:.7}", describe_change(span.change), span.older,
                                span.newer == kUncommitted ? "" : span.newer));
  }
  if (!has_culprit && parts.size() == 1 && found.unresolved.front().change == whole.change) {
    return "The ends differ, but no single commit could be confirmed: the change is a drift over many commits, or the "
           "machine is too noisy. A larger --budget or a smaller --threshold may find one.";
  }
  return fmt::format("{} drift, with no single commit to blame: {}.", has_culprit ? "There is also" : "There is only",
                     fmt::join(parts, ", "));
}

}  // namespace

Run find_culprits(const Settings& settings, const Result& header, const RunFolderWriter& folder) {
  const auto repository = std::make_shared<const revisions::Repository>();
  const revisions::Builder builder(repository, recipe_for(settings, folder.logs()));
  const revisions::Sides ends = builder.build_both(ends_of(*repository, settings));
  for (const std::string& warning : ends.warnings) progress::note(warning);  // While there is still time to act on it.
  CommitBuilds builds(builder, ends);
  CommitRuns runs(builds, settings, folder.logs());
  SavedSteps saved(runs, saved_steps_file(builder, ends, settings));
  if (saved.is_resuming()) progress::note("resuming an interrupted bisection");

  std::optional<MeasuredPair> measured_ends;
  const auto compare_ends = [&]() -> const MeasuredPair& {
    return measured_ends ? *measured_ends : measured_ends.emplace(measure_ends(ends, settings, folder.logs()));
  };
  const std::string choice = saved.remember("ends", [&] { return choose_target(compare_ends()); });
  Run run{header};
  run.result.culprits.emplace();
  if (const auto fields = split(choice); fields.size() == 4 && id_of(ends.base) != id_of(ends.head)) {
    const Span whole{id_of(ends.base), id_of(ends.head), parse_number<double>(fields[2]).value_or(0)};
    runs.aim_at({std::string(fields[0]), std::string(fields[1])});
    FoundSteps found = search(GitHistory(*repository), saved, whole, parse_number<double>(fields[3]).value_or(0));
    run = explain_steps(found, runs, settings, header, folder);
    const bool has_culprit = !run.result.cases.empty();
    if (!found.unresolved.empty()) add_once(run.result.warnings, describe_unresolved(found, whole, has_culprit));
    if (has_culprit) {
      run.result.cases.front().notes.push_back(
          fmt::format("Over the whole range, from {} to {}, it is {}.", ends.base.description.revision,
                      ends.head.description.revision, describe_change(whole.change)));
      if (found.unseen > 0) {
        run.result.cases.front().notes.back() +=
            fmt::format(" These runs cannot rule out a step of up to {:.0f}% in another commit.",
                        std::ceil(100 * std::expm1(found.unseen)));
      }
    }
  }
  if (run.result.cases.empty()) {
    prepend(run_of(compare_ends(), header), run);
    add_each_once(run.result.warnings, ends.warnings);
  }
  hold_interrupts();  // Until the caller has saved the run. Removing the builds, first, may take long.
  if (interrupting_signal() == 0) saved.discard();
  return run;
}

}  // namespace whyslow::bisect
