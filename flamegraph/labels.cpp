#include "flamegraph/labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/profile/capture.h"
#include "collectors/profile/ownership.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::flamegraph {
namespace {

std::string with_thousands(double value) {
  if (value != std::round(value) && std::abs(value) < 100) return fmt::format("{:.3g}", value);
  std::string digits = std::abs(value) < 1e18 ? std::to_string(std::llrint(value)) : fmt::format("{:.0f}", value);
  for (auto at = std::ssize(digits) - 3; at > (value < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace

Origin origin_of(const Profile& profile, const Frame& frame, bool is_users) {
  if (is_users) return Origin::own;
  const Owner owner = owner_of(profile.text(frame.function), profile.text(frame.file), profile.text(frame.module));
  return owner == Owner::kernel ? Origin::kernel : owner == Owner::marker ? Origin::marker : Origin::library;
}

std::string short_name(std::string_view function) {
  std::string shortened;
  size_t copied = 0;
  int depth = 0;
  for (size_t at = function.find('<'); at < function.size(); ++at) {
    const char c = function[at];
    if (c != '<' && c != '>') continue;
    const std::string_view before = function.substr(0, at);
    if (before.ends_with("operator") || before.ends_with("operator<") || before.ends_with("operator>") ||
        before.ends_with("operator<=") || before.ends_with('-')) {
      continue;
    }
    // "<init>" in Java and "<module>" in Python are names, not arguments.
    const bool follows_name = at > 0 && before.back() != '.' && before.back() != ':';
    if (c == '<' && (follows_name || depth > 0) && depth++ == 0) shortened.append(before.substr(copied)).append("<…>");
    if (c == '>' && depth > 0 && --depth == 0) copied = at + 1;
  }
  shortened += function.substr(copied);
  if (depth > 0 || shortened.size() >= function.size()) shortened = function;
  return shortened;
}

std::string unit_of(const SampleType& type) {
  if (type.unit != "count" && !type.unit.empty()) return type.unit;
  return type == sample_type::alloc_count ? "allocations" : type.name;
}

std::string format_value(double value, std::string_view unit) {
  if (unit == "nanoseconds") return format_duration(value);
  if (unit == "bytes") return format_bytes(value);
  return with_unit(with_thousands(value), unit);
}

std::string format_delta(double base, double head, std::string_view unit) {
  constexpr double kRoundingError = 1e-9;  // Of sums that were added up in another order.
  const double value = std::abs(head - base) > kRoundingError * std::max(base, head) ? head - base : 0;
  return (value < 0 ? "-" : value > 0 ? "+" : "") + format_value(std::abs(value), unit);
}

}  // namespace whyslow::flamegraph
