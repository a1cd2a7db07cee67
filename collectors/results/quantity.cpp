#include "collectors/results/quantity.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace whyslow::results {
namespace {

constexpr std::size_t kNoMark = std::string_view::npos;

std::size_t decimal_mark(std::string_view digits, ThreeDigits convention) {
  const std::size_t last = digits.find_last_of(".,");
  const std::size_t first = digits.find_first_of(".,");
  if (last != first) return digits[first] == digits[last] ? kNoMark : last;
  const bool may_group = last != kNoMark && digits.size() - last == 4 && last >= 1 && last <= 3 && digits[0] != '0';
  return may_group && convention == ThreeDigits::thousands ? kNoMark : last;
}

// Digits with groups of three joined; nothing where the groups are uneven.
std::optional<std::string> ungrouped(std::string_view whole) {
  std::string digits;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (!contains(",.' ", whole.substr(at, 1))) {
      digits += whole[at];
    } else if ((whole.size() - at) % 4 != 0) {
      return std::nullopt;
    }
  }
  return digits;
}

}  // namespace

std::optional<Printed> parse_printed(std::string_view text, ThreeDigits convention) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,' "));
  const std::string_view exponent = text.substr(digits.size());
  const std::size_t mark = decimal_mark(digits, convention);
  const std::string_view decimals = mark == kNoMark ? "" : digits.substr(mark + 1);
  const auto whole = ungrouped(digits.substr(0, mark));
  if (!whole || (whole->empty() && decimals.empty())) return std::nullopt;
  const auto value = parse_number<double>(fmt::format("0{}.{}0{}", *whole, decimals, exponent));
  const auto power = parse_number<double>(fmt::format("1.0{}", exponent));
  if (!value || !power) return std::nullopt;
  return Printed{negative ? -*value : *value, *power / std::pow(10, decimals.size())};
}

Printed read_printed(const Input& input, std::string_view place, std::string_view text, ThreeDigits convention) {
  const auto number = parse_printed(text, convention);
  if (!number) throw input.damaged(place, fmt::format("expected a number, found '{}'", text));
  return *number;
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  // The micro sign, Greek mu, and the micro sign in Latin-1.
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ps", 1e-3}, {"ns", 1},  {"us", 1e3},  {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"\xb5s", 1e3},
      {"ms", 1e6},  {"s", 1e9}, {"sec", 1e9}, {"min", 60e9},    {"hr", 3600e9},   {"day", 86400e9}};
  for (const auto& [name, nanoseconds] : kUnits) {
    if (name == unit) return nanoseconds;
  }
  return std::nullopt;
}

Unit normalise(std::string_view printed_unit) {
  Unit unit{.name = std::string(printed_unit)};
  const std::size_t slash = printed_unit.find('/');
  if (slash == std::string_view::npos) return unit;
  const std::string_view amount = printed_unit.substr(0, slash);
  const std::string_view per = printed_unit.substr(slash + 1);
  if (const auto time = nanoseconds_in(amount)) {
    return per == "op" || per == "iter" ? Unit{"ns/op", *time, Direction::lower} : Unit{unit.name, 1, Direction::lower};
  }
  if (const auto time = nanoseconds_in(per); time && amount == "ops") return {"ops/s", 1e9 / *time, Direction::higher};
  if (printed_unit == "B/op" || printed_unit == "allocs/op") unit.better = Direction::lower;
  return unit;
}

Score score_of(std::string_view name, Printed number, const Unit& unit) {
  return {.name = std::string(name),
          .unit = unit.name,
          .better = unit.better,
          .values = {number.value * unit.factor},
          .resolution = number.resolution * unit.factor};
}

Score cost_of(std::string_view name, Printed number, std::string_view unit) {
  if (const auto factor = nanoseconds_in(unit)) return score_of(name, number, {"ns/op", *factor, Direction::lower});
  Score score = score_of(name, number, {fmt::format("{}/op", unit), 1, Direction::lower});
  score.metric = unit;
  return score;
}

Score read_time(const Input& input, std::string_view name, std::string_view number, std::string_view unit,
                ThreeDigits convention) {
  if (!nanoseconds_in(unit)) throw input.damaged(number, fmt::format("expected a unit of time, found '{}'", unit));
  return cost_of(name, read_printed(input, number, number, convention), unit);
}

}  // namespace whyslow::results
