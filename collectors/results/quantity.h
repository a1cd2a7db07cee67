#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collectors/results/clean_text.h"
#include "collectors/results/results.h"

// Numbers and units, as harnesses print them.
namespace whyslow::results {

struct Printed {
  double value = 0;
  double resolution = 0;  // The step of the last digit.
};

// "1,5", "1.234,5" and "1,234.5" are plain in any locale. Only the format can tell what "1,234" and "1.234" are.
enum class ThreeDigits { decimals, thousands };

std::optional<Printed> parse_printed(std::string_view text, ThreeDigits convention = ThreeDigits::decimals);
// The same, with a Failure at `place` for anything else.
Printed read_printed(const Input& input, std::string_view place, std::string_view text,
                     ThreeDigits convention = ThreeDigits::decimals);

// Of "ms", "s", "min" and so on.
std::optional<double> nanoseconds_in(std::string_view unit);

struct Unit {
  std::string name;
  double factor = 1;  // From the printed unit to this one.
  Direction better = Direction::unknown;
};
// "ms/op" and "ns/iter" become ns/op, and "ops/ms" becomes ops/s. Other units stay.
Unit normalise(std::string_view printed_unit);

// A score of one value.
Score score_of(std::string_view name, Printed number, const Unit& unit);
// What one operation costs, in "ms" or in a unit that is not time, such as "cycles".
Score cost_of(std::string_view name, Printed number, std::string_view unit);
// A time for one operation, from a number and a unit such as "ms" that are views into the input.
Score read_time(const Input& input, std::string_view name, std::string_view number, std::string_view unit,
                ThreeDigits convention = ThreeDigits::decimals);

}  // namespace whyslow::results
