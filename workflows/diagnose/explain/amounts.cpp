#include "workflows/diagnose/explain/amounts.h"

#include <fmt/core.h>

#include <cmath>

#include "support/text.h"

namespace whyslow::explain {
namespace {

std::string_view plain_unit(std::string_view unit) { return unit == "count" || unit.empty() ? "samples" : unit; }

}  // namespace

std::string amount(double value, std::string_view unit) {
  value = std::abs(value);
  if (unit == "nanoseconds" || unit == "ns/op") return format_duration(value);
  if (unit == "bytes") return format_bytes(value);
  return with_unit(format_count(value), plain_unit(unit));
}

std::string more_or_less(double delta, std::string_view unit) {
  return amount(delta, unit) + (delta >= 0 ? " more" : " less");
}

std::string more_or_fewer(double delta, std::string_view thing) {
  const std::string count = format_count(std::abs(delta));
  return fmt::format("{} {} {}{}", count, delta >= 0 ? "more" : "fewer", thing, count == "1" ? "" : "s");
}

std::string unit_per_operation(std::string_view unit) {
  return fmt::format("{}/op", unit == "nanoseconds" ? "ns" : plain_unit(unit));
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t at = 0; at < items.size(); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  return text;
}

}  // namespace whyslow::explain
