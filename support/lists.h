#pragma once

#include <algorithm>
#include <vector>

namespace whyslow {

// For short lists that keep their order and have no repeats, such as warnings.
template <typename Item, typename Candidate>
void add_once(std::vector<Item>& list, const Candidate& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.emplace_back(item);
}

template <typename Item>
void add_each_once(std::vector<Item>& list, const std::vector<Item>& more) {
  for (const Item& item : more) add_once(list, item);
}

}  // namespace whyslow
