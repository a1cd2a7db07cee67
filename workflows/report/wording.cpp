#include "workflows/report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace whyslow {
namespace {

// From this factor on, a change reads better as "N times".
constexpr double kLargeFactor = 1.995;

std::string_view worse_or_better(const Case& entry, double improvement) {
  const bool worse = improvement < 0;
  const bool is_speed = entry.unit == "ns/op" || entry.unit == "ns" || entry.unit.ends_with("/s");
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

std::string describe_improvement(const Case& entry, double improvement) {
  return fmt::format("{} {}",
                     is_large(entry, improvement) ? format_factor(entry, improvement) + " times"
                                                  : format_percent(std::abs(improvement)),
                     worse_or_better(entry, improvement));
}

std::string signed_percent(double fraction) { return (fraction > 0 ? "+" : "") + format_percent(fraction); }

std::string tabulate_improvement(const Case& entry, double improvement) {
  if (!is_large(entry, improvement)) return signed_percent(improvement);
  return fmt::format("{}× {}", format_factor(entry, improvement), worse_or_better(entry, improvement));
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

std::string_view describe_status(Status status) { return status == Status::timeout ? "timed out" : name_of(status); }

std::string describe_runs(const Case& entry) {
  const size_t base = entry.base ? entry.base->samples.size() : 0;
  const size_t head = entry.head ? entry.head->samples.size() : 0;
  const bool within = (entry.base && entry.base->within_process) || (entry.head && entry.head->within_process);
  const std::string_view noun = within ? "repetition" : "run";
  if (!entry.base || !entry.head) return base + head > 0 ? count_of(base + head, noun) : "";
  if (base == 0 || head == 0) return "";
  return base == head ? count_of(head, noun) + " a side" : fmt::format("{} and {} {}s", base, head, noun);
}

std::array<std::pair<std::string_view, const std::optional<SideScores>&>, 2> named_sides(const Case& entry) {
  return {{{"base", entry.base}, {"head", entry.head}}};
}

// Over both sides.
std::vector<std::string> gaps_of(const Case& entry, ProfileKind kind) {
  std::vector<std::string> gaps;
  CaptureQuality sum;
  for (const ProfileSummary& profile : entry.profiles) {
    if (profile.kind != kind) continue;
    const CaptureQuality& quality = profile.quality;
    if (!quality.unavailable.empty()) gaps.push_back("no profile: " + quality.unavailable);
    gaps.insert(gaps.end(), quality.notes.begin(), quality.notes.end());
    sum.samples += quality.samples;
    sum.lost_samples += quality.lost_samples;
    sum.cut_stacks += quality.cut_stacks;
  }
  if (sum.lost_samples > 0)
    gaps.push_back(fmt::format("{} of {} samples lost", sum.lost_samples, sum.samples + sum.lost_samples));
  if (sum.cut_stacks > 0) gaps.push_back(fmt::format("{} of {} stacks cut", sum.cut_stacks, sum.samples));
  return gaps;
}

}  // namespace

std::string format_score(double value, std::string_view unit) {
  if (unit == "ns/op" || unit == "ns") return format_duration(value);
  if (unit == "bytes" || unit == "B") return format_bytes(value);
  if (unit.starts_with("bytes/") || unit.starts_with("B/"))
    return format_bytes(value).append(unit.substr(unit.find('/')));
  return unit.empty() ? format_count(value) : fmt::format("{} {}", format_count(value), unit);
}

std::string format_signed_score(double value, std::string_view unit) {
  return (value < 0 ? "-" : "+") + format_score(std::abs(value), unit);
}

std::string format_percent(double fraction) {
  const double size = std::abs(100 * fraction);
  if (size < 0.005) return "0%";
  return fmt::format("{:.{}f}%", 100 * fraction, size >= 9.95 ? 0 : size >= 0.095 ? 1 : 2);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string short_commit(std::string_view commit) { return std::string(commit.substr(0, 7)); }

std::string describe_score(const std::optional<SideScores>& side, std::string_view unit) {
  if (!side) return "";
  if (side->status != Status::ok) return std::string(describe_status(side->status));
  return side->samples.empty() && side->median == 0 ? "" : format_score(side->median, unit);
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
  std::string text = entry.verdict ? std::string(name_of(*entry.verdict)) : "";
  if (entry.improvement) text += (text.empty() ? "" : ": ") + describe_estimate(entry);
  if (const std::string runs = describe_runs(entry); !runs.empty()) text += (text.empty() ? "" : ", ") + runs;
  return text;
}

std::string tabulate_change(const Case& entry) {
  if (!entry.improvement) return "";
  return entry.lower_bound ? describe_change(entry) : tabulate_improvement(entry, *entry.improvement);
}

std::string tabulate_interval(const Case& entry) {
  if (!entry.interval || entry.lower_bound) return entry.improvement ? "none" : "";
  if (is_unbounded(entry)) return "too few runs";
  const auto [low, high] = *entry.interval;
  return interval_of_factors(entry, "{}× to {}×")
      .value_or(tabulate_improvement(entry, low) + " to " + tabulate_improvement(entry, high));
}

std::vector<std::string> case_notes(const Case& entry) {
  std::vector<std::string> notes;
  for (const auto& [name, side] : named_sides(entry)) {
    if (!side) continue;
    const std::string subject = entry.base && entry.head ? fmt::format("{} ", name) : "";
    if (!side->detail.empty())
      notes.push_back(fmt::format("{}{}: {}", subject, describe_status(side->status), side->detail));
    if (side->modes.size() < 2) continue;
    std::vector<std::string> modes;
    for (const Mode& mode : side->modes) {
      modes.push_back(fmt::format("{} ({})", format_score(mode.median, entry.unit), format_percent(mode.share)));
    }
    notes.push_back(fmt::format("{}runs fall into {} modes: {}", subject, modes.size(), fmt::join(modes, ", ")));
  }
  notes.insert(notes.end(), entry.notes.begin(), entry.notes.end());
  return notes;
}

std::string describe_usage(const Case& entry) {
  // A side that failed did other work.
  if (entry.base && entry.head && (entry.base->status != Status::ok || entry.head->status != Status::ok)) return "";
  std::vector<std::string> parts;
  for (const auto& [key, label, unit] : {std::array{"cpu_time", "CPU time", "ns"},
                                         {"peak_memory", "peak memory", "bytes"},
                                         {"allocated_bytes", "allocation per operation", "bytes"},
                                         {"gc_count", "collections", ""},
                                         {"gc_pause", "GC pauses", "ns"}}) {
    std::vector<std::string> values;
    for (const auto& [name, side] : named_sides(entry)) {
      if (side && side->usage.contains(key)) values.push_back(format_score(side->usage.at(key), unit));
    }
    const size_t sides = entry.base && entry.head ? 2 : 1;
    if (values.size() == sides) parts.push_back(fmt::format("{} {}", label, fmt::join(values, " -> ")));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<std::string> what_was_not_seen(const Case& entry) {
  std::vector<std::pair<std::string, std::vector<std::string_view>>> gaps;  // What, and in which kinds.
  for (const ProfileKind kind : kProfileKinds) {
    for (const std::string& text : gaps_of(entry, kind)) {
      auto gap = std::ranges::find_if(gaps, [&](const auto& known) { return known.first == text; });
      if (gap == gaps.end()) gap = gaps.insert(gap, {text, {}});
      if (std::ranges::count(gap->second, name_of(kind)) == 0) gap->second.push_back(name_of(kind));
    }
  }
  std::vector<std::string> sentences;
  sentences.reserve(gaps.size());
  for (const auto& [text, kinds] : gaps) sentences.push_back(fmt::format("{}: {}", fmt::join(kinds, ", "), text));
  return sentences;
}

std::string describe_place(std::string_view file, int line) {
  return line > 0 && !file.empty() ? fmt::format("{}:{}", file, line) : std::string(file);
}

std::string describe_edit(const Finding& finding) {
  const std::optional<Cause>& cause = finding.cause;
  const std::string commit = cause && !cause->commit.empty() ? " in " + short_commit(cause->commit) : "";
  if (finding.changed == Changed::source) return "changed" + commit;
  if (cause) return "cause: " + describe_place(cause->file, cause->line) + commit;
  if (finding.changed == Changed::code) return "only its machine code changed";
  return finding.changed == Changed::no ? "not changed" : "";
}

std::string describe_side(const SideDescription& side) {
  if (side.revision.empty()) return side.commit.empty() ? side.command : short_commit(side.commit);
  if (side.commit.empty() || side.commit.starts_with(side.revision))
    return side.commit == side.revision ? short_commit(side.commit) : side.revision;
  return fmt::format("{} ({}{})", side.revision, short_commit(side.commit), side.uncommitted ? " with edits" : "");
}

}  // namespace whyslow
