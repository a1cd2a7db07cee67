#include "workflows/report/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "workflows/report/change_wording.h"

namespace whyslow {
namespace {

enum class Urgency { none, changed, improved, more_memory, failed, regressed };

Urgency urgency_of(const Case& entry) {
  const bool has_direction = !entry.direction_assumed;
  if (entry.verdict == Verdict::regressed && has_direction) return Urgency::regressed;
  if (entry.verdict == Verdict::failed) return Urgency::failed;
  if (memory_grew(entry)) return Urgency::more_memory;
  if (entry.verdict == Verdict::improved && has_direction) return Urgency::improved;
  return has_changed(entry) || !entry.memory_changes.empty() ? Urgency::changed : Urgency::none;
}

double size_of_change(const Case& entry) {
  if (has_changed(entry) || entry.lower_bound) return std::abs(log_worsening(entry));
  double largest = 0;
  for (const MemoryChange& change : entry.memory_changes)
    largest = std::max(largest, std::abs(std::log(change.head / change.base)));
  return largest;
}

}  // namespace

bool memory_grew(const Case& entry) {
  return std::ranges::any_of(entry.memory_changes,
                             [](const MemoryChange& change) { return change.head > change.base; });
}

bool is_noteworthy(const Case& entry) { return urgency_of(entry) != Urgency::none; }

std::vector<std::size_t> ranked_cases(const Result& result) {
  std::vector<std::tuple<Urgency, bool, double, bool>> keys;
  keys.reserve(result.cases.size());
  for (const Case& entry : result.cases)
    keys.emplace_back(urgency_of(entry), !entry.secondary, size_of_change(entry),
                      verdict_word(entry) == "inconclusive");
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t at) { return keys[at]; });
  return order;
}

std::span<const Case> further_scores(const Result& result, std::size_t at) {
  const auto first = result.cases.begin() + at + 1;
  return {first, std::ranges::find(first, result.cases.end(), false, &Case::secondary)};
}

std::vector<std::vector<std::size_t>> ranked_families(const Result& result) {
  std::vector<std::vector<size_t>> families;
  std::vector<bool> is_listed(result.cases.size());
  for (size_t main : ranked_cases(result)) {
    if (is_listed[main]) continue;
    while (main > 0 && result.cases[main].secondary) --main;
    std::vector<size_t>& family = families.emplace_back(1 + further_scores(result, main).size());
    std::iota(family.begin(), family.end(), main);
    for (const size_t at : family) is_listed[at] = true;
  }
  return families;
}

}  // namespace whyslow
