#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Three kinds of work, each in proportion to `steps`.

inline std::uint64_t compute(long steps) {
  std::uint64_t state = 1;
  for (; steps > 0; --steps) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
  return state;
}

inline std::uint64_t allocate(long steps) {
  std::map<std::uint64_t, std::string> table;
  for (std::uint64_t state = 1; steps > 0; --steps) {
    state = state * 6364136223846793005 + 1442695040888963407;
    if (const auto [entry, is_new] = table.try_emplace(state >> 50, 20 + (state >> 20) % 400, 'x'); !is_new)
      table.erase(entry);
  }
  return table.size();
}

// One cycle through all the entries, in an order that no prefetcher follows. Their number is a power of two.
inline std::vector<std::uint32_t> make_cycle(std::uint32_t entries) {
  std::vector<std::uint32_t> next(entries);
  for (std::uint32_t at = 0; at < entries; ++at) next[at] = (at * 1664525 + 1013904223) & (entries - 1);
  return next;
}

inline std::uint64_t chase(const std::vector<std::uint32_t>& next, long steps) {
  std::uint32_t at = 0;
  for (; steps > 0; --steps) at = next[at];
  return at;
}
