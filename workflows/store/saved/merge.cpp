#include "workflows/store/saved/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/failure.h"
#include "support/lists.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow {
namespace {

struct Part {
  std::string folder;
  Run run;

  Shard shard() const { return run.result.shard.value_or(Shard()); }
};

std::string revisions_of(const Result& result) {
  std::string text;
  for (const SideDescription& side : result.sides) {
    text +=
        fmt::format("{}{} {}{}", text.empty() ? "" : ", ", side.name,
                    side.commit.empty() ? "without a commit" : side.commit, side.uncommitted ? " with changes" : "");
  }
  return text;
}

void require_compatible(const Part& first, const Part& other) {
  const Result& one = first.run.result;
  const Result& two = other.run.result;
  if (revisions_of(one) != revisions_of(two)) {
    throw Failure(fmt::format("{} and {} measured different revisions ({}; {}).", first.folder, other.folder,
                              revisions_of(one), revisions_of(two)));
  }
  if (first.shard().count != other.shard().count) {
    throw Failure(fmt::format("{} is one of {} shards, and {} one of {}. Give every worker the same N in --shard I/N.",
                              first.folder, first.shard().count, other.folder, other.shard().count));
  }
}

// A case that counted twice would be reported twice, and a shard that ran twice may have been chosen for its result.
void require_disjoint(const std::vector<Part>& parts) {
  std::map<std::string, const Part*> owners;
  const auto claim = [&](const std::string& what, const Part& part) {
    const Part* owner = owners.emplace(what, &part).first->second;
    if (owner == &part) return;
    throw Failure(fmt::format("{} and {} both hold {}. Leave one of them out.", owner->folder, part.folder, what));
  };
  for (const Part& part : parts) {
    if (const auto [index, count] = part.shard(); count > 1) claim(fmt::format("shard {}/{}", index, count), part);
    for (const Case& entry : part.run.result.cases) claim("the case " + case_title(entry), part);
  }
}

// The call that runs all shards.
std::string without_shard(std::string invocation) {
  const std::size_t start = invocation.find(" --shard");
  if (start == std::string::npos) return invocation;
  const std::size_t end = invocation.find(' ', invocation.find('/', start));
  return invocation.erase(start, end - start);
}

bool is_whole(const Result& result) { return !result.unfinished && result.error.empty(); }

void append_part(Run& whole, Run part) {
  Result& result = whole.result;
  for (auto& [number, captures] : part.captures) whole.captures[result.cases.size() + number] = std::move(captures);
  for (Case& entry : part.result.cases) {
    if (entry.machine.empty() && part.result.machine != result.machine) entry.machine = part.result.machine;
    result.cases.push_back(std::move(entry));
  }
  add_each_once(result.warnings, part.result.warnings);
  result.growth.insert(result.growth.end(), part.result.growth.begin(), part.result.growth.end());
  result.time = std::max(result.time, part.result.time);
  if (part.result.error_budget) result.error_budget = result.error_budget.value_or(0) + *part.result.error_budget;
  result.missing_shards.insert(result.missing_shards.end(), part.result.missing_shards.begin(),
                               part.result.missing_shards.end());
}

void report_missing(const std::vector<Part>& parts, Result& result) {
  constexpr int kMostShards = 100000;
  const int count = parts.front().shard().count;
  if (count > kMostShards) throw Failure(fmt::format("{} claims to be one of {} shards.", parts.front().folder, count));
  std::set<int> present;
  for (const Part& part : parts) present.insert(part.shard().index);
  for (int index = 1; index <= count; ++index) {
    if (present.contains(index)) continue;
    result.missing_shards.push_back(index);
    result.warnings.push_back(fmt::format("Shard {}/{} is missing: its cases are not in this report.", index, count));
  }
}

}  // namespace

Run merge_runs(std::span<const fs::path> folders) {
  std::vector<Part> parts;
  std::vector<fs::path> unfinished;
  for (const fs::path& folder : folders) {
    Run run;
    if ((is_run_folder(folder) || fs::is_regular_file(folder)) && is_whole(run.result = read_result(folder))) {
      read_captures(run, folder);
      parts.push_back({folder.string(), std::move(run)});
      require_compatible(parts.front(), parts.back());
    } else {
      unfinished.push_back(folder);
    }
  }
  require_disjoint(parts);
  std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.shard().index; });

  Run whole;
  if (!parts.empty()) report_missing(parts, whole.result);
  // A worker that died leaves such a folder. Where no shard is missing, it is a wrong call.
  if (whole.result.missing_shards.empty() && !unfinished.empty()) {
    throw Failure(fmt::format("{} is not a run folder, or its run did not finish: it has no whole {}.",
                              unfinished.front().string(), kResultFile));
  }
  const Result& first = parts.at(0).run.result;
  whole.result.subcommand = "merge";
  if (parts.front().shard().count > 1) whole.result.invocation = without_shard(first.invocation);
  whole.result.machine = first.machine;
  whole.result.threshold = first.threshold;
  whole.result.gate = first.gate;
  whole.result.sides = first.sides;
  for (Part& part : parts) append_part(whole, std::move(part.run));
  if (const double budget = whole.result.error_budget.value_or(0); budget > stats::kErrorBudget * 1.001) {
    whole.result.warnings.push_back(
        fmt::format("These runs did not share one error budget, as those of --shard do. The chance of a false alarm "
                    "among them is up to {:.2g}%.",
                    budget * 100));
  }
  return whole;
}

}  // namespace whyslow
