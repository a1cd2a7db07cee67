#include "workflows/measure/settings/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "support/failure.h"
#include "support/lists.h"
#include "support/text.h"

namespace whyslow {
namespace {

std::string lower_case(std::string_view text) { return boost::algorithm::to_lower_copy(std::string(trim(text))); }

struct Quantity {
  std::optional<double> number;
  std::string unit;
};

Quantity split_quantity(std::string_view text) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,"), text.size());
  const std::string_view digits = text.substr(0, end);
  if (const std::size_t comma = digits.find(','); comma != std::string_view::npos && digits.size() - comma == 4) {
    throw Failure(fmt::format("the comma in '{}' may mark decimals or thousands: write a point, or nothing", text));
  }
  return {parse_number<double>(replace_all(std::string(digits), ",", ".")), lower_case(text.substr(end))};
}

int parse_count(std::string_view text, int most) {
  const int count = parse_number<int>(trim(text)).value_or(0);
  if (count < 1 || count > most) throw Failure(fmt::format("'{}' is not a number from 1 to {}", text, most));
  return count;
}

}  // namespace

void set_parameter(Benchmark& benchmark, const Parameter& parameter) {
  const auto earlier = std::ranges::find(benchmark.params, parameter.name, &Parameter::name);
  (earlier != benchmark.params.end() ? *earlier : benchmark.params.emplace_back()) = parameter;
}

Seconds parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"", 1},   {"ms", 1e-3}, {"s", 1},   {"sec", 1},
                                                            {"m", 60}, {"min", 60},  {"h", 3600}};
  constexpr double kLongest = 1e9;  // Still fits a count of nanoseconds.
  const Quantity quantity = split_quantity(text);
  for (const auto& [unit, seconds] : kUnits) {
    if (quantity.number && quantity.unit == unit) return Seconds(std::min(*quantity.number * seconds, kLongest));
  }
  throw Failure(fmt::format("'{}' is not a duration: write it as 500ms, 30s, 10m or 1h", text));
}

double parse_threshold(std::string_view text) {
  const Quantity quantity = split_quantity(text);
  if (quantity.number && (quantity.unit == "%" || (quantity.unit.empty() && *quantity.number == 0))) {
    return *quantity.number / 100;
  }
  if (quantity.number && quantity.unit.empty()) {
    throw Failure(fmt::format("'{0}' may mean {1:g}% or {2:g}%: write it with a % sign", text, *quantity.number,
                              *quantity.number * 100));
  }
  throw Failure(fmt::format("'{}' is not a percentage: write it as 2% or 0.5%", text));
}

int parse_runs(std::string_view text) {
  constexpr int kMostRuns = 100'000;
  return parse_count(text, kMostRuns);
}

int parse_runs_per_setup(std::string_view text) {
  constexpr int kMostRuns = 1000;
  return parse_count(text, kMostRuns);
}

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, "/ ");
  const int number = parts.size() == 2 ? parse_number<int>(parts[0]).value_or(0) : 0;
  const int count = parts.size() == 2 ? parse_number<int>(parts[1]).value_or(0) : 0;
  if (number < 1 || number > count) {
    throw Failure(fmt::format("'{}' is not a shard: write I/N with I from 1 to N, such as 2/4", text));
  }
  return {number, count};
}

Parameter parse_parameter(std::string_view text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  Parameter parameter{std::string(trim(text.substr(0, equals))), {}};
  for (const std::string_view piece : split(text.substr(std::min(equals + 1, text.size())), ",")) {
    if (const std::string_view value = trim(piece); !value.empty()) add_once(parameter.values, value);
  }
  if (parameter.name.empty() || parameter.name.find_first_of("{} ") != std::string::npos || parameter.values.empty()) {
    throw Failure(fmt::format("'{}' is not a parameter: write NAME=VALUE,VALUE, such as size=100,1000", text));
  }
  return parameter;
}

std::set<ProfileKind> parse_kinds(std::string_view text) {
  const std::string lowered = lower_case(text);
  if (lowered == "all") return Settings().kinds;
  std::set<ProfileKind> kinds;
  for (const std::string_view word : split(lowered, ",; ")) {
    const auto* kind = std::ranges::find(kProfileKinds, word, [](ProfileKind known) { return name_of(known); });
    if (kind == kProfileKinds.end()) {
      throw Failure(fmt::format("'{}' is not a kind of profile: choose from cpu, wall, lock and alloc", word));
    }
    kinds.insert(*kind);
  }
  if (kinds.empty()) throw Failure("no kind of profile is named: choose from cpu, wall, lock and alloc");
  return kinds;
}

std::vector<Gate> parse_gate(std::string_view text) {
  constexpr std::string_view kChoice = "choose from time, memory, allocations and inconclusive";
  const std::string lowered = lower_case(text);
  std::vector<Gate> chosen;
  for (const std::string_view word : split(lowered, ",; ")) {
    const auto* gate = std::ranges::find(kGates, word, [](Gate known) { return name_of(known); });
    if (gate == kGates.end()) throw Failure(fmt::format("'{}' cannot trip the gate: {}", word, kChoice));
    add_once(chosen, *gate);
  }
  if (chosen.empty()) throw Failure(fmt::format("nothing is named: {}", kChoice));
  return chosen;
}

Metric parse_metric(std::string_view text) {
  const std::string name = lower_case(text);
  if (name == "time") return Metric::time;
  if (name == "wall") return Metric::wall;
  if (name == "cpu") return Metric::cpu;
  if (name == "instructions") return Metric::instructions;
  throw Failure(fmt::format("'{}' is not a metric: choose time, wall, cpu or instructions", text));
}

profilers::Backend parse_backend(std::string_view text) {
  const std::string name = lower_case(text);
  if (name == "auto") return profilers::Backend::automatic;
  if (name == "perf") return profilers::Backend::perf;
  if (name == "timer") return profilers::Backend::timer;
  if (name == "gperftools") return profilers::Backend::gperftools;
  throw Failure(fmt::format("'{}' is not a backend: choose auto, perf, timer or gperftools", text));
}

}  // namespace whyslow
