#include "workflows/report/change_wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/phrases.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

// From this factor on, a change reads better as "N times".
constexpr double kLargeFactor = 1.995;

std::string_view worse_or_better(const Case& entry, double improvement) {
  const bool worse = improvement < 0;
  const bool is_speed =
      entry.better == Better::lower ? entry.unit == "ns/op" || entry.unit == "ns" : entry.unit.ends_with("/s");
  if (is_speed) return worse ? "slower" : "faster";
  return worse == (entry.better == Better::lower) ? "higher" : "lower";
}

// The larger score over the smaller; not finite where one of them is zero.
double factor_of(const Case& entry, double improvement) {
  const double ratio = entry.better == Better::lower ? 1 - improvement : 1 + improvement;
  return ratio > 0 ? std::max(ratio, 1 / ratio) : INFINITY;
}

bool is_large(const Case& entry, double improvement) {
  const double factor = factor_of(entry, improvement);
  return factor >= kLargeFactor && std::isfinite(factor);
}

std::string format_factor(const Case& entry, double improvement, int more_digits = 0) {
  const double factor = factor_of(entry, improvement);
  return fmt::format("{:.{}f}", factor, (factor < 9.95 ? 1 : 0) + more_digits);
}

std::string describe_improvement(const Case& entry, double improvement, const char* times = " times") {
  return fmt::format(
      "{} {}",
      is_large(entry, improvement) ? format_factor(entry, improvement) + times : format_percent(std::abs(improvement)),
      worse_or_better(entry, improvement));
}

// In a table, a sign says better or worse.
bool suits_a_sign(const Case& entry, double improvement) {
  return improvement == 0 || (!entry.direction_assumed && !is_large(entry, improvement));
}

// An interval on one side of zero, with the smaller change first.
std::optional<std::array<double, 2>> outward_interval(const Case& entry) {
  const auto [low, high] = *entry.interval;
  if (low * high <= 0) return std::nullopt;
  return low > 0 ? std::array{low, high} : std::array{high, low};
}

std::optional<std::string> interval_of_factors(const Case& entry, std::string_view format) {
  const auto ends = outward_interval(entry);
  if (!ends || !is_large(entry, entry.improvement.value_or(0)) || !is_large(entry, (*ends)[1])) return std::nullopt;
  const auto [near, far] = *ends;
  const int more_digits = format_factor(entry, near) == format_factor(entry, far) ? 1 : 0;
  return fmt::format(fmt::runtime(format), format_factor(entry, near, more_digits),
                     format_factor(entry, far, more_digits));
}

// So few runs can bound the change only by factors that mean nothing.
bool is_unbounded(const Case& entry) {
  constexpr double kMeaninglessFactor = 1e5;
  return !outward_interval(entry) && std::ranges::any_of(*entry.interval, [&](double end) {
    return is_large(entry, end) && factor_of(entry, end) > kMeaninglessFactor;
  });
}

std::string describe_runs(const Case& entry) {
  const size_t base = entry.base ? entry.base->samples.size() : 0;
  const size_t head = entry.head ? entry.head->samples.size() : 0;
  const bool within = (entry.base && entry.base->within_process) || (entry.head && entry.head->within_process);
  const std::string_view noun = within ? "repetition" : "run";
  if (!entry.base || !entry.head) return base + head > 0 ? count_of(base + head, noun) : "";
  if (base == 0 || head == 0) return "";
  return base == head ? count_of(head, noun) + " a side" : fmt::format("{} and {} {}s", base, head, noun);
}

}  // namespace

std::string_view verdict_word(const Case& entry) {
  if (!entry.verdict) return "";
  return entry.direction_assumed && has_changed(entry) ? "changed" : name_of(*entry.verdict);
}

std::string describe_change(const Case& entry) {
  if (!entry.improvement) return "";
  if (*entry.improvement == 0) return "the same";
  return (entry.lower_bound ? "at least " : "") + describe_improvement(entry, *entry.improvement);
}

std::string describe_interval(const Case& entry) {
  if (!entry.interval || entry.lower_bound) return "";
  if (is_unbounded(entry)) return "too few runs to bound it";
  if (auto factors = interval_of_factors(entry, "{} to {} times")) return *factors;
  if (const auto ends = outward_interval(entry); ends && !is_large(entry, (*ends)[1])) {
    return fmt::format("{} to {}", format_percent(std::abs((*ends)[0])), format_percent(std::abs((*ends)[1])));
  }
  const auto [from, to] = outward_interval(entry).value_or(*entry.interval);
  if (from == to) return "";
  return fmt::format("{} to {}", describe_improvement(entry, from), describe_improvement(entry, to));
}

std::string describe_estimate(const Case& entry) {
  const std::string interval = describe_interval(entry);
  return describe_change(entry) + (interval.empty() ? "" : " (" + interval + ")");
}

std::string describe_verdict(const Case& entry) {
  std::string text(verdict_word(entry));
  if (entry.improvement) text += (text.empty() ? "" : ": ") + describe_estimate(entry);
  if (const std::string runs = describe_runs(entry); !runs.empty()) text += (text.empty() ? "" : ", ") + runs;
  return text;
}

std::string tabulate_change(const Case& entry) {
  if (!entry.improvement) return "";
  if (entry.lower_bound) return describe_change(entry);
  const double improvement = *entry.improvement;
  return suits_a_sign(entry, improvement) ? format_signed_percent(improvement)
                                          : describe_improvement(entry, improvement, "×");
}

std::string tabulate_interval(const Case& entry) {
  if (!entry.interval || entry.lower_bound) return entry.improvement ? "none" : "";
  if (is_unbounded(entry)) return "too few runs";
  if (auto factors = interval_of_factors(entry, "{}× to {}×")) return *factors;
  if (const auto [low, high] = *entry.interval; suits_a_sign(entry, low) && suits_a_sign(entry, high)) {
    return format_signed_percent(low) + " to " + format_signed_percent(high);
  }
  const auto [from, to] = outward_interval(entry).value_or(*entry.interval);
  return describe_improvement(entry, from, "×") + " to " + describe_improvement(entry, to, "×");
}

}  // namespace whyslow
