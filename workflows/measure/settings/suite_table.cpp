#include "workflows/measure/settings/suite_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace whyslow::suite {
namespace {

// Levenshtein's, ignoring case.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const bool differs = std::tolower(letter) != std::tolower(static_cast<unsigned char>(to[column - 1]));
      diagonal = std::exchange(row[column], std::min({row[column] + 1, row[column - 1] + 1, diagonal + differs}));
    }
  }
  return row.back();
}

}  // namespace

Failure failure_at(const toml::source_region& place, const std::string& message) {
  return Failure(fmt::format("{}:{}: {}", place.path ? *place.path : "", place.begin.line, message));
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& known) {
  constexpr size_t kLongestName = 64;
  if (known.empty()) return " There are none.";
  wrong = wrong.substr(0, kLongestName);
  const auto distance = [&](const std::string& name) { return edit_distance(wrong, name); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) * 2 <= std::max(wrong.size(), nearest.size()))
    return fmt::format(" Did you mean '{}'?", nearest);
  return fmt::format(" These are known: {}.", fmt::join(known, ", "));
}

Failure Field::failure(const std::string& message) const {
  return failure_at(key->source(), fmt::format("{}: {}", name(), message));
}

std::string Field::text() const {
  if (const auto* string = value->as_string()) {
    if (string->get().find('\0') != std::string::npos) throw failure("the text holds a zero byte.");
    return string->get();
  }
  if (const auto* integer = value->as_integer()) return std::to_string(integer->get());
  if (const auto* real = value->as_floating_point()) {
    const std::string digits = fmt::format("{}", real->get());
    return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
  }
  if (const auto* flag = value->as_boolean()) return flag->get() ? "true" : "false";
  throw failure("expected one value, such as \"text\" or 10.");
}

std::vector<std::string> Field::list() const {
  if (!value->is_array()) return {text()};
  std::vector<std::string> texts;
  for (const toml::node& element : *value->as_array()) texts.push_back(Field{key, &element}.text());
  return texts;
}

std::vector<Field> Field::fields() const {
  if (!value->is_table())
    throw failure(fmt::format("expected a table, such as [{0}] or [{0}.NAME] in single brackets.", name()));
  return fields_of(*value->as_table());
}

std::vector<Field> fields_of(const toml::table& table) {
  std::vector<Field> fields;
  for (const auto& [key, value] : table) fields.push_back({&key, &value});
  std::ranges::sort(fields, [](const Field& left, const Field& right) {
    return left.key->source().begin < right.key->source().begin;
  });
  return fields;
}

}  // namespace whyslow::suite
