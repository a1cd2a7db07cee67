#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What benchmark harnesses print or save, in one form.
namespace whyslow::results {

enum class Direction { lower, higher, unknown };  // Which way is better.

// Settings in which two scores must agree to be of the same thing. They are absent in the usual case.
inline constexpr const char* kNamesakes = "benchmarks with this name";
inline constexpr const char* kStatistic = "statistic";

// The name of the second and later benchmarks that share one: "lookup #2".
std::string numbered_name(std::string_view name, int number);

// One metric of one benchmark. Name, params and metric together are unique within a report.
struct Score {
  std::string name;
  std::string short_name;  // Without what the harness adds or abbreviates from run to run; empty if that is nothing.
  std::string scope;       // Its package, file or test. Where only this tells two apart, it is also the parameter "in".
  std::map<std::string, std::string> params;
  // A main score is "time" or "throughput"; JMH's other modes are "sample_time" and "single_shot_time".
  std::string metric = "time";
  std::string unit = "ns/op";  // Times are in ns/op and rates of operations in ops/s, whatever was printed.
  Direction better = Direction::lower;
  bool secondary = false;                       // A further metric of the main score before it, such as a counter.
  std::vector<double> values;                   // Empty where there is an error.
  bool within_process = true;                   // The values are repetitions in one process, not one for each process.
  std::string error;                            // Why the benchmark has no score.
  bool skipped = false;                         // With `error`: it chose not to run.
  double resolution = 0;                        // The step of the last printed digit; 0 where nothing was rounded.
  double operations = 0;                        // Timed for all of `values` together; 0 where the format does not say.
  std::map<std::string, double> usage;          // "cpu_time", "user_time", "system_time" (ns/op), "peak_memory".
  std::map<std::string, std::string> settings;  // Of the harness, where they shape the score: "threads", "jvm_args".
};

struct Report {
  std::string format;  // "gbench-json", "jmh-text", ...
  std::vector<Score> scores;
  std::map<std::string, std::string> machine;  // As far as the file says: "cpu", "cores", "architecture", "system".
  std::string runtime;                         // The JVM, interpreter or compiler.
  std::string commit;
  std::string time;  // ISO 8601.
  std::vector<std::string> warnings;
};

// Reads a result file, or a program's output with results somewhere in it. Empty when the text is in no known format,
// as ordinary output is. Throws a Failure with `source`, the place and the cause when it is in one but damaged.
std::optional<Report> parse(std::string_view text, std::string_view source);

// One value for each process, from the values of several runs. Repetitions in one process count as their median.
void append_run(std::vector<double>& per_process, std::vector<double> values, bool within_process);

// For messages: "Google Benchmark (JSON, CSV, console), JMH ...".
std::string_view known_formats();

}  // namespace whyslow::results
