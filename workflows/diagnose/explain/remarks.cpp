#include "workflows/diagnose/explain/remarks.h"

#include <fmt/format.h>

#include <algorithm>

#include "workflows/diagnose/explain/amounts.h"
#include "workflows/diagnose/explain/places.h"

namespace whyslow::explain {
namespace {

constexpr double kNegligible = 0.05;      // A cost that changed by less "did not change".
constexpr double kWorthRemarking = 0.25;  // Of the whole: sampling and its overhead move a total by less.

std::string flags_remark(const changes::Changes& changes) {
  if (changes.flags.empty()) return "";
  const std::string before = fmt::to_string(fmt::join(changes.flags.front().removed, " "));
  const std::string after = fmt::to_string(fmt::join(changes.flags.front().added, " "));
  return "the compiler's settings changed: " + (before.empty()  ? after + " was added"
                                                : after.empty() ? before + " was removed"
                                                                : before + " became " + after);
}

std::string reproduction_remark(const Breakdown& breakdown, double change, bool has_findings) {
  const double profiled = breakdown.table.change().delta();
  if (std::abs(profiled / change - 1) < kWorthRemarking)
    return has_findings ? "" : "in the profiles, no function stands out from the others or from noise";
  std::string remark =
      fmt::format("the head took {} in the profiled runs, and {} in the measured ones",
                  more_or_less(profiled, breakdown.table.unit), more_or_less(change, breakdown.table.unit));
  for (const Site& site : breakdown.sites) {
    if (!has_findings && breakdown.calls.own(site.function)[kHead] > kMost * breakdown.calls.total())
      return remark + "; most of its time is in " + breakdown.tree().function(site.function).name;
  }
  return remark;
}

// More CPU time that holds nothing up, unless it takes a processor from a thread that does.
std::string background_remark(const Breakdown& breakdown) {
  const CostTables& tables = breakdown.tables;
  if (!tables.time_is_elapsed || tables.cpu.unit != tables.time.unit || tables.is_more_crowded(breakdown.change))
    return "";
  const Breakdown cpu(tables, tables.cpu, breakdown.functions, kWorthRemarking * breakdown.calls.total());
  for (const Place& place : changed_places(cpu)) {
    const double extra = place.change.delta();
    const bool spins = tables.cpu.change_in(Activity::spinning, place.nodes(cpu)) >= kMost * extra;
    if (spins || extra < cpu.change || std::abs(tables.time.change(place.nodes(cpu)).delta()) > kWorthRemarking * extra)
      continue;
    return fmt::format("{} uses {} CPU time, on a thread that the benchmark is not seen to wait for",
                       tables.tree.function(place.function).name, more_or_less(extra, tables.cpu.unit));
  }
  return "";
}

std::string ruled_out_remark(const Breakdown& breakdown, const std::vector<Finding>& findings) {
  const CostTables& tables = breakdown.tables;
  const auto is_steady = [](const CostTable& table) {
    const Estimate whole = table.change();
    return table && std::abs(whole.delta()) <= kNegligible * whole.cost();
  };
  const auto is_small = [&](double time) { return std::abs(time) < kNegligible * std::abs(breakdown.change); };
  std::vector<std::string> same;
  const auto add_if = [&](bool is_same, Mechanism kind, const char* what) {
    if (is_same && std::ranges::count(findings, kind, &Finding::kind) == 0) same.emplace_back(what);
  };
  add_if(is_steady(tables.bytes) && is_steady(tables.allocations), Mechanism::alloc, "allocation");
  // Only the wall profile sees libc's own locks.
  add_if(tables.lock_wait && is_small(tables.lock_wait.change().delta()) &&
             is_small(tables.thread_time.change_in(Activity::locking)),
         Mechanism::lock, "lock waits");
  add_if(tables.time_is_elapsed && is_small(tables.thread_time.change_in(Activity::blocked)), Mechanism::blocked,
         "blocked time");
  return same.empty() ? "" : listed(same) + " did not change";
}

}  // namespace

std::vector<std::string> remarks_on_time(const Breakdown& breakdown, const std::vector<Finding>& findings,
                                         double change) {
  std::vector<std::string> remarks{background_remark(breakdown)};
  if (change != 0) {
    remarks.insert(remarks.end(), {reproduction_remark(breakdown, change, !findings.empty()),
                                   flags_remark(breakdown.functions.changes()), ruled_out_remark(breakdown, findings)});
  }
  std::erase(remarks, "");
  return remarks;
}

}  // namespace whyslow::explain
