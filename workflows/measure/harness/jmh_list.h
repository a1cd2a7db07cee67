#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace whyslow::harness {

inline constexpr std::string_view kJmhListResource = "META-INF/BenchmarkList";

// What the annotations of one benchmark say. JMH's own listing leaves out the modes and the JVM's arguments.
struct JmhBenchmark {
  std::vector<std::string> modes;  // "thrpt", "avgt", "sample", "ss"
  std::map<std::string, std::vector<std::string>> params;
  std::vector<std::string> appended_jvm_arguments;
};

using JmhBenchmarks = std::map<std::string, JmhBenchmark>;  // By qualified name.

// Adds those of a kJmhListResource, which JMH's annotation processor writes. Throws Failure, naming `source`.
// From JMH 1.24 on, the values of parameters are `armoured`.
void add_jmh_list(std::string_view text, std::string_view source, bool armoured, JmhBenchmarks& benchmarks);

// Adds what a mode's long or short name, or "all", stands for.
void add_jmh_modes(std::string_view name, std::vector<std::string>& modes);

}  // namespace whyslow::harness
