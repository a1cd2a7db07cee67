#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "flamegraph/call_tree.h"
#include "flamegraph/packing.h"
#include "tests/flamegraph/profiles.h"

namespace whyslow::flamegraph {
namespace {

// A few stacks have most of the cost, and a function has several lines.
Profile random_profile(unsigned seed, int stacks, int functions) {
  std::mt19937 random(seed);
  Profile profile({SampleType{"samples", "count"}});
  for (int stack = 0; stack < stacks; ++stack) {
    std::string path = "main";
    for (unsigned depth = random() % 8; depth > 0; --depth) path += fmt::format(";f{}", random() % functions);
    profile.add({stack_of(profile, path, random() % 2)}, 0, random() % 100 == 0 ? 1000 : 1);
  }
  return profile;
}

using NamedCosts = std::map<std::string, std::pair<double, double>>;

NamedCosts totals_by_path(const CallTree& tree) {
  const std::vector<Cost> totals = with_callees(tree, self_costs(tree));
  std::vector<std::string> paths(totals.size());
  NamedCosts named{{"", {totals[0].base, totals[0].head}}};
  for (size_t node = 1; node < paths.size(); ++node) {
    paths[node] = fmt::format("{};{}", paths[tree.nodes[node].parent], tree.functions[tree.nodes[node].function].name);
    named[paths[node]] = {totals[node].base, totals[node].head};
  }
  return named;
}

NamedCosts self_by_function(const CallTree& tree) {
  const std::vector<Cost> self = self_costs(tree);
  NamedCosts named;
  for (size_t node = 0; node < self.size(); ++node) {
    if (self[node].width == 0) continue;
    auto& [base, head] = named[std::string(tree.functions[tree.nodes[node].function].name)];
    base += self[node].base;
    head += self[node].head;
  }
  return named;
}

TEST(Pruning, KeepsTheExactCostOfWideFramesAndOfEachFunctionItself) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Profile base = random_profile(seed, 2000, 20);
    const Profile head = random_profile(seed + 100, 2000, 20);
    const CallTree whole({Source{&base}, Source{&head}});
    const CallTree pruned({Source{&base}, Source{&head}}, 2000);
    EXPECT_LE(pruned.nodes.size(), 2000U);
    EXPECT_EQ(whole.left_out, 0);
    EXPECT_THAT(pruned.left_out, ::testing::AllOf(::testing::Gt(0.01), ::testing::Lt(0.15)));
    EXPECT_EQ(self_by_function(pruned), self_by_function(whole));
    const NamedCosts exact = totals_by_path(whole);
    const NamedCosts kept = totals_by_path(pruned);
    for (const auto& [path, cost] : kept) {
      if (contains(path, kLeftOutFrame)) continue;
      EXPECT_EQ(cost, exact.at(path)) << path;
    }
    for (const auto& [path, cost] : exact) {
      EXPECT_TRUE(kept.contains(path) || std::max(cost.first, cost.second) < 1000) << path;
    }
  }
}

TEST(Pruning, FitsWithMoreFunctionsThanNodes) {
  const Profile profile = random_profile(1, 2000, 100'000);
  for (const size_t most_nodes : {4, 50, 500}) {
    const CallTree tree({Source{}, Source{&profile}}, most_nodes);
    EXPECT_LE(tree.nodes.size(), most_nodes);
    EXPECT_EQ(totals_by_path(tree).at("").second, profile.total());
  }
}

TEST(Pruning, OnlyTheLargeGraphsOfAPageGiveWay) {
  const Profile small = random_profile(1, 1000, 500);
  const Profile large = random_profile(2, 20'000, 500);
  const std::vector<Graph> graphs{{.head = {{&small}}}, {.head = {{&large}}}};
  const std::vector<PackedGraph> whole = pack(graphs, SIZE_MAX);
  const size_t most_bytes = (whole[0].size() + whole[1].size()) / 2;
  const std::vector<PackedGraph> fitted = pack(graphs, most_bytes);
  EXPECT_LE(fitted[0].size() + fitted[1].size(), most_bytes);
  EXPECT_EQ(fitted[0].whole, whole[0].whole);
}

}  // namespace
}  // namespace whyslow::flamegraph
