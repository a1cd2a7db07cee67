#include "workflows/store/saved/saved_side.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/results/results.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/phrases.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/store/run_folder/run.h"
#include "workflows/store/saved/saved_results.h"

namespace whyslow {
namespace {

// Files and run folders, sorted.
std::vector<fs::path> inputs_below(const fs::path& folder) {
  std::vector<fs::path> inputs;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    const bool whole = entry->is_regular_file() || is_run_folder(entry->path());
    if (hidden || whole) entry.disable_recursion_pending();
    if (!hidden && whole) inputs.push_back(entry->path());
  }
  std::ranges::sort(inputs);
  return inputs;
}

// A folder often has each run twice, as a result file and as a log. Only a harness's most exact format is used.
void keep_best_formats(std::vector<SavedSide>& runs, const fs::path& folder) {
  const auto harness = [](const SavedSide& run) { return run.format.substr(0, run.format.find('-')); };
  const auto rank = [](const SavedSide& run) {
    return run.format.ends_with("-text") ? 2 : run.format.ends_with("-csv") ? 1 : 0;
  };
  std::map<std::string, int> best;
  for (const SavedSide& run : runs) {
    int& least = best.emplace(harness(run), rank(run)).first->second;
    least = std::min(least, rank(run));
  }
  const std::size_t dropped = std::erase_if(runs, [&](const SavedSide& run) { return rank(run) > best[harness(run)]; });
  if (dropped == 0) return;
  runs.front().warnings.push_back(
      fmt::format("{} holds one harness's results in several formats. The less exact files ({}) may repeat the others, "
                  "and are left out.",
                  folder.string(), dropped));
}

std::vector<SavedSide> read_folder(const fs::path& folder) {
  std::vector<SavedSide> runs;
  std::vector<fs::path> unknown;
  for (const fs::path& input : inputs_below(folder)) {
    auto run = try_read_saved_file(input);
    if (run) runs.push_back(std::move(*run));
    if (!run) unknown.push_back(input);
  }
  if (runs.empty()) {
    throw Failure(
        fmt::format("no file in {} holds benchmark results in a known format. whyslow reads its own result.json, {}.",
                    folder.string(), results::known_formats()));
  }
  keep_best_formats(runs, folder);
  if (!unknown.empty()) {
    runs.front().warnings.push_back(
        fmt::format("Left out, in no known format: {}.", first_and_more(unknown.front(), unknown.size())));
  }
  return runs;
}

SavedCase pool_runs(const std::vector<const SavedCase*>& runs, std::vector<std::string>& warnings) {
  SavedCase pooled = *runs.front();
  if (runs.size() == 1) return pooled;
  SideScores scores{.commit = pooled.entry.head->commit};
  std::map<std::string, std::vector<double>> usage;
  for (const SavedCase* run : runs) {
    const SideScores& more = *run->entry.head;
    if (more.status != Status::ok) {
      pooled.entry.head = more;
      return pooled;
    }
    if (run->entry.unit != pooled.entry.unit) {
      throw Failure(fmt::format("{} is in {} in one file and in {} in another.", case_title(pooled.entry),
                                pooled.entry.unit, run->entry.unit));
    }
    results::append_run(scores.samples, more.samples, more.within_process);
    for (const auto& [name, used] : more.usage) usage[name].push_back(used);
    pooled.resolution = std::max(pooled.resolution, run->resolution);
    if (const std::string names = setting_differences(pooled, *run); !names.empty() && !pooled.entry.secondary) {
      add_once(warnings, fmt::format("Files of one side differ in: {}.", names));
    }
  }
  for (const auto& [name, values] : usage) scores.usage[name] = stats::median(values);
  pooled.entry.head = std::move(scores);
  return pooled;
}

SavedSide pool_sides(const std::vector<SavedSide>& runs) {
  const SavedSide& first = runs.front();
  SavedSide pooled{first.format, first.description, first.time, first.machine};
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<const SavedCase*>> cases;
  for (const SavedSide& run : runs) {
    add_each_once(pooled.warnings, run.warnings);
    if (const std::string facts = machine_differences(first, run); !facts.empty()) {
      add_once(pooled.warnings, fmt::format("Files of one side differ in {}.", facts));
    }
    if (run.description.commit != first.description.commit)
      add_once(pooled.warnings, "Files of one side are of different commits.");
    for (const SavedCase& saved : run.cases) {
      const auto [found, is_new] = numbers.emplace(case_title(saved.entry) + '\n' + saved.scope, cases.size());
      if (is_new) cases.emplace_back();
      cases[found->second].push_back(&saved);
    }
  }
  std::map<std::string, int> titles;
  for (const auto& same : cases) ++titles[case_title(same.front()->entry)];
  for (const auto& same : cases) {
    SavedCase& saved = pooled.cases.emplace_back(pool_runs(same, pooled.warnings));
    if (titles[case_title(saved.entry)] > 1) saved.entry.params["in"] = saved.scope;
  }
  return pooled;
}

std::string differences_between(const Facts& one, const Facts& other, bool with_values) {
  std::string text;
  for (const auto& [name, value] : one) {
    const auto counterpart = other.find(name);
    if (counterpart == other.end() || counterpart->second == value || value.empty() || counterpart->second.empty())
      continue;
    text += (text.empty() ? "" : ", ") + name;
    if (with_values) text += fmt::format(" ({} and {})", value, counterpart->second);
  }
  return text;
}

}  // namespace

std::string machine_differences(const SavedSide& one, const SavedSide& other) {
  const auto facts_of = [](const SavedSide& side) {
    Facts facts = side.machine;
    facts["runtime"] = side.description.compiler;
    return facts;
  };
  return differences_between(facts_of(one), facts_of(other), true);
}

// Without the values: a JVM's arguments may hold anything.
std::string setting_differences(const SavedCase& one, const SavedCase& other) {
  return differences_between(one.settings, other.settings, false);
}

SavedSide read_saved_side(std::span<const fs::path> paths) {
  std::vector<SavedSide> runs;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    if (!seen.insert(fs::absolute(path).lexically_normal()).second) {
      throw Failure(path.string() + " is given twice. It would count as two runs that agree.");
    }
    if (fs::is_directory(path) && !is_run_folder(path)) {
      std::ranges::move(read_folder(path), std::back_inserter(runs));
    } else {
      runs.push_back(read_saved_file(path));
    }
  }
  if (runs.empty()) throw Failure("no result file given.");
  SavedSide side = pool_sides(runs);
  side.description.name = "head";
  side.description.revision = first_and_more(paths.front(), paths.size());
  return side;
}

Result read_saved(std::span<const fs::path> paths) {
  SavedSide side = read_saved_side(paths);
  Result result{.subcommand = "results", .time = side.time, .machine = side.machine};
  result.sides = {side.description};
  result.warnings = side.warnings;
  for (SavedCase& saved : side.cases) {
    Case& entry = result.cases.emplace_back(std::move(saved.entry));
    stats::summarize(*entry.head);
    if (entry.head->within_process) entry.notes.emplace_back("These are repetitions inside one process.");
  }
  return result;
}

}  // namespace whyslow
