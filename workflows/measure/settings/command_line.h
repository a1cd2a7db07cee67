#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/measure/settings/settings.h"

// Commands and scripts as users write them: a shell's quoting, and {NAME} for a parameter.
namespace whyslow {

// The words that a shell would make of the line, without expansions. A line that needs a shell, such as one with a
// pipe or a variable, gives the words that run it in one.
std::vector<std::string> parse_command(std::string_view line);

using ParameterValues = std::map<std::string, std::string>;

// A parameter that several benchmarks were given stays only with those that use it, if any does.
void keep_where_used(std::vector<Benchmark>& benchmarks, const Parameter& shared);

// Every combination, with the last parameter changing fastest. No parameters give one empty combination. Throws
// Failure for a parameter that nothing uses, or for more combinations than could ever be measured.
std::vector<ParameterValues> combinations_of(const Benchmark& benchmark);

// The benchmark with the values in its commands and scripts. In a script a value stays one piece of text, whatever
// characters it has.
Benchmark with_values(Benchmark benchmark, const ParameterValues& values);

// The command of the base or of a head.
inline const std::vector<std::string>& command_of(const Benchmark& benchmark, bool base) {
  return base && !benchmark.base_command.empty() ? benchmark.base_command : benchmark.command;
}

}  // namespace whyslow
