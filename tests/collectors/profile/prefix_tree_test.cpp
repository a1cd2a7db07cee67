#include "collectors/profile/prefix_tree.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace whyslow {
namespace {

TEST(PrefixTree, AgreesWithAMapInAnyOrderOfAdding) {
  struct Node {
    std::uint32_t parent = 0;
    int key = 0;
  };
  PrefixTree<Node, int> tree;
  std::map<std::pair<std::uint32_t, int>, std::uint32_t> expected;
  std::mt19937 random(1);
  std::uint32_t parent = 0;
  for (int step = 0; step < 20'000; ++step) {
    if (random() % 3 == 0) parent = random() % tree.size();
    const int key = static_cast<int>(random() % 3);
    const auto [entry, is_new] = expected.try_emplace({parent, key}, tree.size());
    ASSERT_EQ(tree.find(parent, key), is_new ? 0 : entry->second);
    ASSERT_EQ(tree.find_or_add(parent, key), entry->second);
    ASSERT_EQ(tree[entry->second].parent, parent);
    parent = entry->second;
  }
  EXPECT_EQ(tree.size(), expected.size() + 1);
}

}  // namespace
}  // namespace whyslow
