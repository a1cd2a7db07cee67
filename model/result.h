#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"
#include "model/profile_summary.h"

// The content of result.json.
namespace whyslow {

enum class Status { ok, timeout, crashed, incorrect, skipped, missing };
enum class Verdict { failed, unchanged, regressed, improved, inconclusive };
enum class Better { lower, higher };
// What a case's samples are. `without_waits` is the clock's time less the wait for a processor that others caused.
enum class Scoring { clock, without_waits, cpu_time, instructions, not_measured };
// The kinds of result that can trip the gate.
enum class Gate { time, memory, allocations, inconclusive };
inline constexpr std::array kGates{Gate::time, Gate::memory, Gate::allocations, Gate::inconclusive};

constexpr std::string_view name_of(Status status) {
  return std::array{"ok", "timeout", "crashed", "incorrect", "skipped", "missing"}[index(status)];
}
constexpr std::string_view name_of(Verdict verdict) {
  return std::array{"failed", "unchanged", "regressed", "improved", "inconclusive"}[index(verdict)];
}
constexpr std::string_view name_of(Better better) { return std::array{"lower", "higher"}[index(better)]; }
constexpr std::string_view name_of(Scoring scoring) {
  return std::array{"clock", "without_waits", "cpu_time", "instructions", "not_measured"}[index(scoring)];
}
constexpr std::string_view name_of(Gate gate) {
  return std::array{"time", "memory", "allocations", "inconclusive"}[index(gate)];
}
constexpr std::string_view name_of(Mechanism mechanism) {
  return std::array{"cpu", "kernel", "blocked", "lock", "alloc", "gc"}[index(mechanism)];
}
constexpr std::string_view name_of(Changed changed) {
  return std::array{"source", "code", "no", "unknown"}[index(changed)];
}
constexpr std::string_view name_of(Certainty certainty) {
  return std::array{"location", "suspected", "confirmed"}[index(certainty)];
}
constexpr std::string_view name_of(Experiment::Outcome outcome) {
  return std::array{"as_base", "as_head", "between", "unclear", "unusable"}[index(outcome)];
}

// For reading those names back.
constexpr Status last_of(Status) { return Status::missing; }
constexpr Verdict last_of(Verdict) { return Verdict::inconclusive; }
constexpr Better last_of(Better) { return Better::higher; }
constexpr Scoring last_of(Scoring) { return Scoring::not_measured; }
constexpr Gate last_of(Gate) { return Gate::inconclusive; }
constexpr Mechanism last_of(Mechanism) { return Mechanism::gc; }
constexpr Changed last_of(Changed) { return Changed::unknown; }
constexpr Certainty last_of(Certainty) { return Certainty::confirmed; }
constexpr ProfileKind last_of(ProfileKind) { return ProfileKind::alloc; }
constexpr Experiment::Outcome last_of(Experiment::Outcome) { return Experiment::Outcome::unusable; }

struct Mode {
  double median = 0;
  double share = 0;
};

// One side's measurements of one case.
struct SideScores {
  Status status = Status::ok;
  std::string detail;  // What went wrong, where the status is not ok.
  std::string commit;
  double median = 0;
  double spread = 0;            // A robust standard deviation, as a fraction of the median.
  std::vector<double> samples;  // One for each process, unless `within_process`.
  std::vector<int> order;       // Each sample's place among the runs of both sides.
  std::vector<int> outliers;    // Indices into `samples`. They count like any other.
  std::vector<Mode> modes;
  bool within_process = false;
  // Medians for one process, such as "cpu_time" (ns) and "peak_memory" (bytes). In JSON they are fields of the side,
  // and only the names that result_json.cpp lists are kept.
  std::map<std::string, double> usage;
};

// A clear change in what a case's processes use, beside its score.
struct MemoryChange {
  std::string metric;  // A name in SideScores::usage, such as "peak_memory".
  double base = 0;
  double head = 0;
  std::array<double, 2> interval{};  // Of the improvement.
};

struct Case {
  std::string name;
  std::map<std::string, std::string> params;
  std::string metric = "time";
  std::optional<std::string> phase;
  std::string unit = "ns/op";
  Better better = Better::lower;
  bool direction_assumed = false;  // The benchmark did not say which way is better, so this never trips the gate.
  bool secondary = false;          // A further metric or phase of the main entry before it.
  std::string workload;            // Equal only where scores may be compared.
  std::optional<SideScores> base;
  std::optional<SideScores> head;
  std::optional<double> improvement;
  std::optional<std::array<double, 2>> interval;
  bool lower_bound = false;  // A side timed out, so the change is at least this large.
  std::optional<Verdict> verdict;
  bool trips_gate = false;
  std::vector<std::string> notes;
  Explanation explanation;  // In JSON its fields are the case's.
  std::vector<ProfileSummary> profiles;
  std::map<std::string, std::string> machine;  // After a merge, where it is not the result's.
  std::optional<Scoring> scoring;              // Unset for saved results.
  bool together = false;                       // The sides' n-th samples were taken at once, on one processor.
  std::vector<MemoryChange> memory_changes;
  std::vector<Gate> would_trip;  // `trips_gate` says whether one of these was chosen.
};

struct SideDescription {
  std::string name;      // "base" or "head"
  std::string revision;  // As the user gave it, or "working tree", or a file's name.
  std::string commit;
  std::string subject;
  std::string commit_time;  // ISO 8601, in UTC.
  bool uncommitted = false;
  std::string command;
  std::string build;
  std::string compiler;  // Or the JVM.
};

struct Culprit {
  std::string commit;  // Empty for the uncommitted changes.
  std::string subject;
  std::vector<std::string> untested;  // Commits just before it that do not build or run, and are as suspect.
};

// One part of a suite that was spread over several workers.
struct Shard {
  int index = 1;  // From 1 to `count`.
  int count = 1;
};

struct Result {
  std::string subcommand;
  std::string invocation;  // The shell line that repeats the run.
  std::string time;        // ISO 8601, in UTC.
  std::map<std::string, std::string> machine;
  double threshold = 0.02;
  std::optional<double> error_budget;  // The chance of any false alarm among `cases`. A shard has 1/count of the whole.
  std::optional<Shard> shard;
  std::vector<SideDescription> sides;
  std::vector<std::string> warnings;  // Shown above every verdict.
  std::vector<Case> cases;
  std::vector<Growth> growth;
  std::optional<std::vector<Culprit>> culprits;
  std::vector<int> missing_shards;
  std::vector<Gate> gate{Gate::time};
  bool unfinished = false;  // The run was cut short, and has only the cases so far.
  std::string error;        // What ended the run, such as a failed build.
};

// "parse size=10", then the metric and the phase where they are not the plain time.
std::string case_title(const Case& entry);
// Whether a side timed out, crashed or was incorrect.
bool has_failed(const Case& entry);
// Whether it regressed or improved.
bool has_changed(const Case& entry);
// False for a side that was only profiled.
bool has_score(const SideScores& side);

// What a case is, without anything that was measured or found.
Case case_without_scores(const Case& entry);

// In nanoseconds. Empty for a score that is neither a time nor a rate of operations, or is not positive.
std::optional<double> time_per_operation(double score, std::string_view unit);

}  // namespace whyslow
