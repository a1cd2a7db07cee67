#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace whyslow::diagnose {

using HunkSet = std::set<std::size_t>;

// The first hunk cannot be undone without the second.
using Tie = std::pair<std::size_t, std::size_t>;

class Ties {
 public:
  void add(const std::vector<Tie>& ties) {
    for (const auto& [one, other] : ties) {
      needs_[one].insert(other);
      needed_by_[other].insert(one);
    }
  }

  // The hunks, with all that must be undone with them.
  HunkSet undone_with(HunkSet hunks) const { return reach(std::move(hunks), needs_); }
  // The hunks, with all that must stay for them to stay.
  HunkSet kept_with(HunkSet hunks) const { return reach(std::move(hunks), needed_by_); }

 private:
  static HunkSet reach(HunkSet hunks, const std::map<std::size_t, HunkSet>& edges) {
    for (std::vector<std::size_t> waiting(hunks.begin(), hunks.end()); !waiting.empty();) {
      const auto next = edges.find(waiting.back());
      waiting.pop_back();
      if (next == edges.end()) continue;
      for (const std::size_t hunk : next->second) {
        if (hunks.insert(hunk).second) waiting.push_back(hunk);
      }
    }
    return hunks;
  }

  std::map<std::size_t, HunkSet> needs_;
  std::map<std::size_t, HunkSet> needed_by_;
};

template <typename Hunks>
HunkSet with(HunkSet hunks, const Hunks& more) {
  hunks.insert(more.begin(), more.end());
  return hunks;
}

template <typename Hunks>
Hunks without(Hunks hunks, const HunkSet& unwanted) {
  std::erase_if(hunks, [&](std::size_t hunk) { return unwanted.contains(hunk); });
  return hunks;
}

}  // namespace whyslow::diagnose
