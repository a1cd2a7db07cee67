#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"
#include "profilers/recording/request.h"
#include "support/files.h"

// What to run. A suite file fills these first, and options override it.
namespace whyslow {

using Seconds = std::chrono::duration<double>;

struct Parameter {
  std::string name;  // Fills {NAME} in the command and in the scripts around it.
  std::vector<std::string> values;
};

// `time` leaves out the wait for a processor that others caused; `wall` is the clock alone.
enum class Metric { time, wall, cpu, instructions };

struct Benchmark {
  std::string name;  // Empty: named after the command.
  std::vector<std::string> command;
  std::vector<std::string> base_command;  // Only where the base runs another command than the head.
  std::vector<Parameter> params;
  std::string setup;  // Shell scripts around each run, outside the measurement.
  std::string check;
  std::string cleanup;
  std::string harness;      // Empty: recognised.
  std::optional<int> runs;  // A side. Unset: until the verdict is clear.
  Seconds budget{60};       // Of measuring, for each case.
  Seconds timeout{600};     // Of each run.
  double threshold = 0.02;
  Metric metric = Metric::time;
  fs::path input;  // Standard input of each run; absolute. Empty: none.
  int runs_per_setup = 1;
};

struct Settings {
  std::string base;                // Empty where the sides are two commands.
  std::vector<std::string> heads;  // Empty: the working tree.
  std::string revert;              // A commit to take out of the head.
  std::string build;
  std::optional<Seconds> build_timeout;  // Of each build.
  std::vector<std::string> overlay;

  std::vector<Benchmark> benchmarks;
  std::string filter;  // A pattern for the names of cases.
  Shard shard;
  bool fail_on_regression = false;
  fs::path output = "whyslow-out";

  std::set<ProfileKind> kinds{kProfileKinds.begin(), kProfileKinds.end()};
  profilers::Backend backend = profilers::Backend::automatic;
  std::string event;
  std::optional<Seconds> confirm_budget;  // For experiments, builds included. Unset: it follows what one costs.

  std::optional<Seconds> total_budget;  // Of measuring, for all cases together.
  std::vector<Gate> gate{Gate::time};
};

// Replaces the one of the same name, or else adds it.
void set_parameter(Benchmark& benchmark, const Parameter& parameter);

// Values as users type them. Each throws a Failure that shows the right form; the caller adds the place.
Seconds parse_duration(std::string_view text);             // "90s", "1.5m", "200ms", "1h"; a bare number is seconds.
double parse_threshold(std::string_view text);             // "2%" gives 0.02.
int parse_runs(std::string_view text);                     // "20"
Shard parse_shard(std::string_view text);                  // "2/4"
Parameter parse_parameter(std::string_view text);          // "size=1,2,3"
std::set<ProfileKind> parse_kinds(std::string_view text);  // "cpu,alloc"
std::vector<Gate> parse_gate(std::string_view text);       // "time,memory"
int parse_runs_per_setup(std::string_view text);
Metric parse_metric(std::string_view text);
profilers::Backend parse_backend(std::string_view text);

}  // namespace whyslow
