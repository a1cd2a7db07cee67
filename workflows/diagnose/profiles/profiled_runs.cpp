#include "workflows/diagnose/profiles/profiled_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/profile/pool.h"
#include "support/progress.h"
#include "workflows/diagnose/profiles/portable_capture.h"
#include "workflows/measure/scoring.h"
#include "workflows/measure/stats/run_order.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::diagnosis {
namespace {

constexpr int kMostFailures = 2;
// A side that timed out is stopped once it has run several times as long as the other: the cause then dominates.
constexpr double kCutShortAfterRuns = 5;
constexpr Seconds kShortestCut{2};

bool shows_time(const std::set<ProfileKind>& kinds) {
  return kinds.contains(ProfileKind::wall) || kinds.contains(ProfileKind::cpu);
}

std::string names_of(const std::set<ProfileKind>& kinds) {
  std::string names;
  for (const ProfileKind kind : kinds) names += fmt::format("{}{}", names.empty() ? "" : "+", name_of(kind));
  return names;
}

}  // namespace

ProfiledRuns::ProfiledRuns(const Case& measured, const CaseSource& source, const Settings& settings,
                           fs::path recordings)
    : title_(case_title(measured)),
      recordings_(std::move(recordings)),
      scoring_(measured.scoring),
      settings_(settings) {
  for (size_t number = 0; number < sides_.size(); ++number) {
    const std::optional<SideScores>& scores = number == 0 ? measured.base : measured.head;
    if (!scores || (scores->status != Status::ok && scores->status != Status::timeout)) continue;
    SideProfiles& side = sides_[number];
    side.runner = number == 0 ? source.base : source.head;
    if (!side.runner) continue;
    side.timed_out = scores->status == Status::timeout;
    side.run_ns = number == 0 ? source.base_run_ns : source.head_run_ns;
    if (const auto wait = scores->usage.find(kProcessorWait); wait != scores->usage.end()) side.wait_ns = wait->second;
    side.operation_ns = time_per_operation(scores->median, measured.unit).value_or(0);
    for (std::set<ProfileKind>& kinds : side.runner->profile_groups(settings))
      side.groups.push_back({std::move(kinds)});
    std::ranges::stable_sort(side.groups, std::greater(), [](const Group& group) { return shows_time(group.kinds); });
  }
  for (size_t number = 0; number < sides_.size(); ++number) {
    SideProfiles& side = sides_[number];
    if (!side.timed_out) continue;
    const Seconds enough = std::max(kShortestCut, Seconds(kCutShortAfterRuns * sides_[1 - number].run_ns / 1e9));
    const Seconds cut = std::min(side.runner->benchmark().timeout, enough);
    side.runner->set_timeout(cut);
    side.run_ns = cut.count() * 1e9;
  }
}

void ProfiledRuns::profile_once(size_t number, Group& group) {
  const SideProfiles& side = sides_[number];
  const auto give_up = [&](std::string_view what) {
    ++group.failures;
    problems_.insert(
        fmt::format("a {} profile of the {} was left out: {}", names_of(group.kinds), name_of(kSides[number]), what));
  };
  harness::ProfiledRun run;
  try {
    run = side.runner->profile({.kinds = group.kinds,
                                .backend = settings_.backend,
                                .event = settings_.event,
                                .keep_folder = recordings_ / name_of(kSides[number])});
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::benchmark_failed) throw;
    return give_up(failure.what());
  }
  const bool stopped_as_planned = side.timed_out && run.outcome.end == launch::Outcome::End::timed_out;
  if (!run.outcome.ok() && !stopped_as_planned) return give_up("the benchmark " + run.outcome.describe());
  if (run.operations <= 0) return give_up("it did no operations");

  several_cases_ |= run.several_cases;
  for (auto& [kind, capture] : run.captures) group.captures[kind].push_back(std::move(capture));
  group.operations.push_back(run.operations);
  group.decisions.push_back(std::move(run.decisions));
  if (const auto slowdown = slowdown_of(run, side)) group.slowdowns.push_back(*slowdown);
}

// The profiled run is scored as the others were, or a busy machine would pass for the profiler's cost.
std::optional<double> ProfiledRuns::slowdown_of(const harness::ProfiledRun& run, const SideProfiles& side) const {
  if (side.timed_out || side.run_ns <= side.wait_ns) return std::nullopt;
  const launch::Activity::Amounts used = run.outcome.activity.total();
  const double own_ns = run.outcome.elapsed_ns - used.delay_ns;
  if (side.operation_ns <= 0 || run.elapsed_ns <= 0 || run.several_cases) return own_ns / (side.run_ns - side.wait_ns);
  const double scored_ns = scoring_ == Scoring::cpu_time        ? used.cpu_ns
                           : scoring_ == Scoring::without_waits ? own_ns
                                                                : run.outcome.elapsed_ns;
  if (scored_ns <= 0) return std::nullopt;
  return scored_ns / run.outcome.elapsed_ns * run.elapsed_ns / run.operations / side.operation_ns;
}

void ProfiledRuns::profile_group(size_t group, std::array<size_t, 2> wanted, Clock::time_point deadline) {
  const auto missing = [&](size_t number) -> size_t {
    const SideProfiles& side = sides_[number];
    if (group >= side.groups.size() || side.groups[group].failures >= kMostFailures) return 0;
    const size_t goal = side.timed_out ? std::min<size_t>(wanted[number], 1) : wanted[number];
    return goal - std::min(goal, side.groups[group].operations.size());
  };
  for (size_t pair = 0; missing(0) + missing(1) > 0 && Clock::now() < deadline; ++pair) {
    const size_t first = stats::base_goes_first(pair) ? 0 : 1;
    for (const size_t side : {first, 1 - first}) {
      if (missing(side) == 0) continue;
      Group& runs = sides_[side].groups[group];
      const Seconds left((missing(0) * sides_[0].run_ns + missing(1) * sides_[1].run_ns) / 1e9);
      progress::update(fmt::format("{}: {} of the {}, run {}", title_, names_of(runs.kinds), name_of(kSides[side]),
                                   runs.operations.size() + 1),
                       left);
      profile_once(side, runs);
    }
  }
}

void ProfiledRuns::profile_time(std::array<size_t, 2> wanted, Clock::time_point deadline) {
  for (size_t group = 0; group < std::max(sides_[0].groups.size(), sides_[1].groups.size()); ++group) {
    const std::vector<Group>& groups = sides_[group < sides_[1].groups.size() ? 1 : 0].groups;
    if (group == 0 || shows_time(groups[group].kinds)) profile_group(group, wanted, deadline);
  }
}

void ProfiledRuns::profile_evidence(size_t wanted) {
  for (size_t group = 1; group < std::max(sides_[0].groups.size(), sides_[1].groups.size()); ++group) {
    profile_group(group, {wanted, wanted}, Clock::time_point::max());
  }
}

size_t ProfiledRuns::time_runs(size_t side) const {
  return sides_[side].groups.empty() ? 0 : sides_[side].groups.front().operations.size();
}

Seconds ProfiledRuns::run_length() const { return Seconds(std::max({sides_[0].run_ns, sides_[1].run_ns, 1e6}) / 1e9); }

size_t ProfiledRuns::runs_to_fill(Seconds time) const {
  constexpr size_t kMostRuns = 200;
  return std::min(static_cast<size_t>(std::ceil(time / run_length())), kMostRuns);
}

std::vector<const Profile*> ProfiledRuns::profiles(size_t side) const {
  std::vector<const Profile*> all;
  for (const Group& group : sides_[side].groups) {
    for (const auto& [kind, runs] : group.captures) {
      for (const Capture& run : runs) all.push_back(&run.profile);
    }
  }
  return all;
}

std::span<const jvm::Decisions> ProfiledRuns::decisions(size_t side) const {
  return sides_[side].groups.empty() ? std::span<const jvm::Decisions>() : sides_[side].groups.front().decisions;
}

CaseProfiles ProfiledRuns::pooled(const std::optional<std::string>& phase, const BothSides<std::string>& roots) const {
  const bool knows_operations = !several_cases_ && !sides_[0].timed_out && !sides_[1].timed_out;
  CaseProfiles pooled;
  for (const Side side : kSides) {
    for (const Group& group : sides_[side].groups) {
      for (const auto& [kind, runs] : group.captures) {
        pooled.captures.of(side)[kind] = portable(pool(runs), roots[side], phase);
        ProfileSummary& summary = pooled.summaries.emplace_back(ProfileSummary{.kind = kind, .side = side});
        if (knows_operations) summary.operations = group.operations;
        if (!group.slowdowns.empty()) summary.slowdown = stats::median(group.slowdowns);
      }
    }
  }
  return pooled;
}

std::vector<std::string> ProfiledRuns::remarks() const {
  std::vector<std::string> remarks(problems_.begin(), problems_.end());
  if (several_cases_)
    remarks.emplace_back("one process runs several cases, so findings are those of the whole process");
  return remarks;
}

}  // namespace whyslow::diagnosis
