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
  if (is_speed(entry)) return worse ? "slower" : "faster";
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

bool rounds_to_nothing(double improvement) { return format_percent(improvement) == "0%"; }

// No ratio to 0 exists; the improvement is then in multiples of the largest score.
bool starts_from_zero(const Case& entry) {
  return entry.base && entry.head && !entry.base->samples.empty() && entry.base->median == 0;
}

bool lacks(const std::optional<SideScores>& side) {
  return side && (side->status == Status::missing || side->status == Status::skipped);
}

std::string describe_improvement(const Case& entry, double improvement, const char* times = " times") {
  if (rounds_to_nothing(improvement)) return "0%";
  return fmt::format(
      "{} {}",
      is_large(entry, improvement) ? format_factor(entry, improvement) + times : format_percent(std::abs(improvement)),
      worse_or_better(entry, improvement));
}

// A plus means both higher and worse, so a score that runs the other way gets none.
bool suits_a_sign(const Case& entry, double improvement) {
  return rounds_to_nothing(improvement) ||
         (entry.better == Better::lower && !entry.direction_assumed && !is_large(entry, improvement));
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
  if (entry.verdict == Verdict::inconclusive && (lacks(entry.base) || lacks(entry.head)))
    return !lacks(entry.base) ? "base only" : !lacks(entry.head) ? "head only" : "skipped";
  return entry.direction_assumed && has_changed(entry) ? "changed" : name_of(*entry.verdict);
}

bool is_speed(const Case& entry) {
  return entry.better == Better::lower ? entry.unit == "ns/op" || entry.unit == "ns" : entry.unit.ends_with("/s");
}

double log_worsening(const Case& entry) {
  const double improvement = entry.improvement.value_or(0);
  if (improvement == 0) return 0;
  return std::copysign(starts_from_zero(entry) ? INFINITY : std::log(factor_of(entry, improvement)), -improvement);
}

std::string describe_change(const Case& entry) {
  if (!entry.improvement) return "";
  if (starts_from_zero(entry) && entry.head->median != 0) {
    return fmt::format("{} from 0 to {}", entry.head->median > 0 ? "up" : "down",
                       format_score(entry.head->median, entry.unit));
  }
  if (rounds_to_nothing(*entry.improvement) || starts_from_zero(entry)) return "the same";
  return (entry.lower_bound ? "at least " : "") + describe_improvement(entry, *entry.improvement);
}

std::string describe_interval(const Case& entry) {
  if (!entry.interval || entry.lower_bound || starts_from_zero(entry)) return "";
  if (is_unbounded(entry)) return "too few runs to bound it";
  if (auto factors = interval_of_factors(entry, "{} to {} times")) return *factors;
  if (const auto ends = outward_interval(entry); ends && !is_large(entry, (*ends)[1])) {
    return fmt::format("{} to {}", format_percent(std::abs((*ends)[0])), format_percent(std::abs((*ends)[1])));
  }
  const auto [from, to] = outward_interval(entry).value_or(*entry.interval);
  if (rounds_to_nothing(from - to)) return "";
  return fmt::format("{} to {}", describe_improvement(entry, from), describe_improvement(entry, to));
}

std::string describe_estimate(const Case& entry) {
  const std::string interval = describe_interval(entry);
  return describe_change(entry) + (interval.empty() ? "" : " (" + interval + ")");
}

std::string describe_verdict(const Case& entry) {
  std::string text(verdict_word(entry));
  if (entry.improvement) text += (text.empty() ? "" : ": ") + describe_estimate(entry);
  if (entry.scoring == Scoring::not_measured) text += ", not measured";
  if (const std::string runs = describe_runs(entry); !runs.empty()) text += (text.empty() ? "" : ", ") + runs;
  return text;
}

std::string tabulate_change(const Case& entry) {
  if (!entry.improvement) return "";
  if (entry.lower_bound) return describe_change(entry);
  if (starts_from_zero(entry)) return entry.head->median == 0 ? "0%" : "from 0";
  const double improvement = *entry.improvement;
  return suits_a_sign(entry, improvement) ? format_signed_percent(-improvement)
                                          : describe_improvement(entry, improvement, "×");
}

std::string tabulate_interval(const Case& entry) {
  if (starts_from_zero(entry)) return "";
  if (!entry.interval || entry.lower_bound) return entry.improvement ? "none" : "";
  if (is_unbounded(entry)) return "too few runs";
  if (auto factors = interval_of_factors(entry, "{}× to {}×")) return *factors;
  if (const auto [low, high] = *entry.interval; suits_a_sign(entry, low) && suits_a_sign(entry, high)) {
    return format_signed_percent(-high) + " to " + format_signed_percent(-low);
  }
  const auto [from, to] = outward_interval(entry).value_or(*entry.interval);
  return describe_improvement(entry, from, "×") + " to " + describe_improvement(entry, to, "×");
}

}  // namespace whyslow
