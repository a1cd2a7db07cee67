#include "workflows/report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/lists.h"
#include "support/phrases.h"
#include "support/text.h"

namespace whyslow {
namespace {

std::string_view describe_status(Status status) { return status == Status::timeout ? "timed out" : name_of(status); }

std::array<std::pair<std::string_view, const std::optional<SideScores>&>, 2> named_sides(const Case& entry) {
  return {{{"base", entry.base}, {"head", entry.head}}};
}

// Google Benchmark reports the CPU time of one operation, which is far below the user and system time of the process.
bool has_cpu_time_of_one_operation(const SideScores& side) {
  const auto used = [&](const char* key) { return side.usage.contains(key) ? side.usage.at(key) : 0; };
  const double of_process = used("user_time") + used("system_time");
  return used("cpu_time") > 0 && (of_process == 0 || used("cpu_time") < of_process / 2);
}

// What the profiles of one kind lack, on either side.
std::vector<std::string> gaps_of(const Case& entry, ProfileKind kind, double least_cut_share) {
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
  if (sum.cut_stacks > least_cut_share * sum.samples)
    gaps.push_back(fmt::format("{} of {} stacks cut", sum.cut_stacks, sum.samples));
  return gaps;
}

}  // namespace

std::string format_score(double value, std::string_view unit) {
  if (unit == "ns/op" || unit == "ns") return format_duration(value);
  if (unit == "bytes" || unit == "B") return format_bytes(value);
  if (unit.starts_with("bytes/") || unit.starts_with("B/"))
    return format_bytes(value).append(unit.substr(unit.find('/')));
  return unit.empty() ? format_count(value) : with_unit(format_count(value), unit);
}

std::string format_signed_score(double value, std::string_view unit) {
  return (value < 0 ? "-" : "+") + format_score(std::abs(value), unit);
}

std::string format_percent(double fraction) {
  const double size = std::abs(100 * fraction);
  if (size < 0.005) return "0%";
  return fmt::format("{:.{}f}%", 100 * fraction, size >= 9.95 ? 0 : size >= 0.095 ? 1 : 2);
}

std::string format_signed_percent(double fraction) {
  const std::string percent = format_percent(fraction);
  return fraction > 0 && percent != "0%" ? "+" + percent : percent;
}

std::string describe_score(const std::optional<SideScores>& side, std::string_view unit) {
  if (!side) return "";
  if (side->status != Status::ok) return std::string(describe_status(side->status));
  // Between two modes, the median may be a score that no run had.
  if (side->modes.size() > 1)
    return format_score(side->modes.front().median, unit) + " or " + format_score(side->modes.back().median, unit);
  return has_score(*side) ? format_score(side->median, unit) : "";
}

bool sides_failed_alike(const Case& entry) {
  return entry.base && entry.head && entry.base->status == Status::crashed && entry.head->status == Status::crashed &&
         !entry.head->detail.empty() && entry.base->detail == entry.head->detail;
}

std::vector<std::string> case_notes(const Case& entry) {
  std::vector<std::string> notes;
  if (sides_failed_alike(entry)) notes.push_back("both sides: " + entry.head->detail);
  for (const auto& [name, side] : named_sides(entry)) {
    if (!side || sides_failed_alike(entry)) continue;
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

std::string describe_scoring(const Case& entry) {
  std::vector<std::string_view> parts;
  if (entry.scoring == Scoring::without_waits) parts.emplace_back("excludes time spent waiting behind other processes");
  if (entry.scoring == Scoring::cpu_time) parts.emplace_back("scored by CPU time");
  if (entry.scoring == Scoring::instructions) parts.emplace_back("scored by instructions");
  if (entry.together) parts.emplace_back("both sides ran at once on one CPU");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string format_memory(const MemoryChange& change, double value) {
  return change.metric == "allocations" ? format_count(value) : format_bytes(value);
}

std::string describe_memory_changes(const Case& entry) {
  std::vector<std::string> parts;
  size_t grown = 0;
  for (const MemoryChange& change : entry.memory_changes) {
    const std::string label = replace_all(replace_all(change.metric, "_memory", ""), "_", " ");
    parts.push_back(
        fmt::format("{} {} -> {}", label, format_memory(change, change.base), format_memory(change, change.head)));
    if (change.head > change.base) ++grown;
  }
  if (parts.empty()) return "";
  const std::string_view verb = grown == parts.size() ? "grew" : grown == 0 ? "shrank" : "changed";
  return fmt::format("memory {}: {}", verb, fmt::join(parts, ", "));
}

bool has_modes(const Case& entry) {
  return (entry.base && entry.base->modes.size() > 1) || (entry.head && entry.head->modes.size() > 1);
}

std::string describe_usage(const Case& entry) {
  // A side that failed did other work.
  if (entry.base && entry.head && (entry.base->status != Status::ok || entry.head->status != Status::ok)) return "";
  const bool is_of_process = entry.head && !has_cpu_time_of_one_operation(*entry.head);
  const bool is_one_operation =
      is_of_process && entry.head->usage.contains("operations") && entry.head->usage.at("operations") == 1;
  const char* allocated = is_one_operation ? "allocated" : "allocated per operation";
  std::vector<std::string> parts;
  for (const auto& [key, label, unit] : {std::array{"cpu_time", "CPU time", "ns"},
                                         {"peak_memory", "peak memory", "bytes"},
                                         {"allocated_bytes", allocated, "bytes"},
                                         {"server_cpu_time", "the server's CPU time", "ns"},
                                         {"server_peak_memory", "the server's peak memory", "bytes"},
                                         {"gc_count", "collections", ""},
                                         {"gc_pause", "GC pauses", "ns"}}) {
    if (std::ranges::count(entry.memory_changes, key, &MemoryChange::metric) > 0) continue;
    if (std::string_view(key).ends_with("cpu_time") && has_modes(entry)) continue;
    std::vector<std::string> values;
    for (const auto& [name, side] : named_sides(entry)) {
      if (side && side->usage.contains(key)) values.push_back(format_score(side->usage.at(key), unit));
    }
    const size_t sides = entry.base && entry.head ? 2 : 1;
    if (values.size() == sides) parts.push_back(fmt::format("{} {}", label, fmt::join(values, " -> ")));
  }
  return fmt::format("{}{}", is_of_process && !parts.empty() ? "whole process: " : "", fmt::join(parts, ", "));
}

std::vector<std::string> what_was_not_seen(const Case& entry, double least_cut_share) {
  std::vector<std::pair<std::string, std::vector<std::string_view>>> gaps;  // What, and in which kinds.
  for (const ProfileKind kind : kProfileKinds) {
    for (const std::string& text : gaps_of(entry, kind, least_cut_share)) {
      auto gap = std::ranges::find_if(gaps, [&](const auto& known) { return known.first == text; });
      if (gap == gaps.end()) gap = gaps.insert(gap, {text, {}});
      add_once(gap->second, name_of(kind));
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

std::string describe_side(const SideDescription& side) {
  if (side.revision.empty()) return side.commit.empty() ? side.command : short_commit(side.commit);
  if (side.commit.empty() || side.commit.starts_with(side.revision))
    return side.commit == side.revision ? short_commit(side.commit) : side.revision;
  return fmt::format("{} ({}{})", side.revision, short_commit(side.commit), side.uncommitted ? " with edits" : "");
}

}  // namespace whyslow
