#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/result.h"
#include "profilers/recording/request.h"

// How a benchmark program is asked for its cases, its scores and its profiles.
namespace whyslow::harness {

// A case that the program can run by itself. Both fields are empty for a program that is one case.
struct Selection {
  std::string name;
  std::map<std::string, std::string> params;
  friend bool operator==(const Selection&, const Selection&) = default;
};

// One process to run.
struct Invocation {
  launch::Command command;  // The user's words, with folder, environment, timeout and log files set.
  Selection selection;
  fs::path scratch;                         // An empty folder for this run.
  std::optional<std::uint64_t> iterations;  // The count that all sides agreed on; see ScoredRun::iterations.
};

struct Score {
  Selection of;  // Set only where one process scores several cases.
  std::string metric = "time";
  std::optional<std::string> phase;
  std::string unit = "ns/op";
  Better better = Better::lower;
  double value = 0;
  bool secondary = false;  // A further metric or phase of the main score before it.
  bool direction_assumed = false;
  Status status = Status::ok;  // For one case that failed beside others that did not.
  std::string detail;
  std::map<std::string, std::string> settings;  // Like ScoredRun::workload, for this case alone.
  // For a time or a rate, where the harness knows which part of the run was timed: the value without the wait for a
  // processor that others caused, and by CPU time.
  std::optional<double> without_waits;
  std::optional<double> by_cpu_time;
};

struct ScoredRun {
  launch::Outcome outcome;
  // What the harness itself found wrong. A crash or timeout in `outcome` needs no status here.
  Status status = Status::ok;
  std::string detail;
  std::vector<Score> scores;
  std::string scored_by;                        // "the time of the process". Sides that differ in it get no verdict.
  std::map<std::string, std::string> workload;  // Settings and runtime. Sides that differ in them get a warning.
  std::map<std::string, double> usage;          // Further fields for SideScores::usage, such as "gc_count".
  std::vector<std::string> notes;               // Shown once, with the side and the number of runs that gave each.
  std::optional<std::uint64_t> iterations;      // Set where the harness chose this count, and can be given one.
  std::optional<std::size_t> output_hash;  // Set where the output is the work's result, and not a report of scores.
  std::optional<double> operations;        // That the main score is divided by, where the harness knows them.
};

inline constexpr std::string_view kScoredByProcessTime = "the time of the process";

struct ProfiledRun {
  launch::Outcome outcome;
  Captures captures;      // Of the measured part only. Samples in a named phase have label::phase.
  double operations = 1;  // In that part: a profile's values divided by this are in the unit of the score.
  double elapsed_ns = 0;  // Of that part.
  std::map<std::string, double> phase_ns;        // The time in each named phase.
  bool several_cases = false;                    // The process ran several cases, so `operations` fits none of them.
  std::map<std::string, std::string> decisions;  // What a JIT compiler decided about the hot methods.
};

// One object serves one command on one side, so it may remember what it learnt about the program.
class Harness {
 public:
  virtual ~Harness() = default;

  // Throws Failure (benchmark_failed) when the program fails to list them.
  virtual std::vector<Selection> list_cases(const Invocation& /*invocation*/) { return {Selection{}}; }
  virtual ScoredRun score(const Invocation& invocation) = 0;

  // Whether it is Google Benchmark, whose timed loop can be counted apart from the rest of the process.
  virtual bool counts_iterations() const { return false; }

  // The files that hold the program's code, where they are not those that its process maps.
  virtual std::optional<std::vector<fs::path>> code_files(const launch::Command& /*command*/) { return std::nullopt; }

  // Groups kinds into profiled runs. By default, as the native profilers do.
  virtual std::vector<std::set<ProfileKind>> profile_groups(const std::set<ProfileKind>& kinds,
                                                            profilers::Backend backend) const;
  // `request` has everything but its command, and the kinds of one group.
  virtual ProfiledRun profile(const Invocation& invocation, profilers::Request request) = 0;
};

// The harness with this name, or with an empty name the first that recognises the command, without running it.
// Throws Failure for an unknown name.
std::unique_ptr<Harness> harness_for(const launch::Command& command, const std::string& name);
std::vector<std::string> harness_names();

}  // namespace whyslow::harness
