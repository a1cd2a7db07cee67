#include "flamegraph/layout.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "tests/flamegraph/profiles.h"

namespace whyslow::flamegraph {
namespace {

using ::testing::ElementsAre;

// "name@depth start+width"
std::vector<std::string> spelled(const CallTree& tree, const std::vector<Box>& boxes) {
  std::vector<std::string> words;
  words.reserve(boxes.size());
  for (const Box& box : boxes) {
    words.push_back(
        fmt::format("{}@{} {:g}+{:g}", tree.functions[box.function].name, box.depth, box.start, box.cost.width));
  }
  return words;
}

// Each box's width under the names that lead to it. The test fails where boxes overlap or overhang.
std::map<std::string, double> widths_by_path(const CallTree& tree, const std::vector<Box>& boxes) {
  std::map<std::string, double> widths;
  std::vector<std::pair<std::string, Box>> open{{"", boxes.front()}};
  for (const Box& box : std::span(boxes).subspan(1)) {
    if (box.depth < open.size()) {
      const Box& neighbour = open[box.depth].second;
      EXPECT_GE(box.start, neighbour.start + neighbour.cost.width);
    }
    open.resize(box.depth);
    const auto [path, parent] = open.back();
    EXPECT_GE(box.start, parent.start);
    EXPECT_LE(box.start + box.cost.width, parent.start + parent.cost.width);
    open.emplace_back(path + std::string(tree.functions[box.function].name), box);
    widths[open.back().first] += box.cost.width;
  }
  return widths;
}

TEST(Layout, EveryPrefixOfRandomStacksGetsItsSum) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    Profile profile({SampleType{"samples", "count"}});
    std::map<std::string, double> from_root;
    std::map<std::string, double> from_leaf;
    for (int sample = 0; sample < 40; ++sample) {
      std::string names(1 + random() % 6, ' ');
      for (char& name : names) name = 'a' + random() % 3;
      const double value = 1 + random() % 9;
      // Odd seeds give a function several lines, which must merge.
      profile.add({stack_of(profile, fmt::to_string(fmt::join(names, ";")), random() % (1 + seed % 2)),
                   profile.with_label({}, "order", std::to_string(sample))},
                  0, value);
      for (size_t length = 1; length <= names.size(); ++length) {
        from_root[names.substr(0, length)] += value;
        from_leaf[std::string(names.rbegin(), names.rbegin() + length)] += value;
      }
    }
    const Sources sources{Source{}, Source{&profile}};
    const CallTree tree(sources);
    const std::vector<Box> top_down = lay_out_top_down(tree, self_costs(tree), {}).boxes;
    EXPECT_EQ(top_down.size(), from_root.size() + 1);
    EXPECT_EQ(widths_by_path(tree, top_down), from_root);
    EXPECT_EQ(widths_by_path(tree, lay_out_bottom_up(tree, self_costs(tree), {}).boxes), from_leaf);
    EXPECT_EQ(widths_by_path(tree, lay_out_in_order(tree, kHead, false, {}).boxes), from_root);
    EXPECT_EQ(widths_by_path(tree, lay_out_in_order(tree, kHead, true, {}).boxes), from_leaf);
  }
}

TEST(Layout, ALimitOnBoxesKeepsExactlyTheWidest) {
  std::mt19937 random(1);
  Profile profile({SampleType{"samples", "count"}});
  for (int sample = 0; sample < 1000; ++sample) {
    std::string names(1 + random() % 6, ' ');
    for (char& name : names) name = 'a' + random() % 6;
    profile.add({stack_of(profile, fmt::to_string(fmt::join(names, ";")), 0)}, 0, 1 + random() % 99);
  }
  const CallTree tree(Sources{Source{}, Source{&profile}});
  const auto check = [&](auto lay_out) {
    const Layout limited = lay_out(Detail{.most_boxes = 300});
    std::vector<Box> boxes = lay_out(Detail{}).boxes;
    std::vector<double> widths;
    widths.reserve(boxes.size());
    for (const Box& box : boxes) widths.push_back(box.cost.width);
    std::ranges::sort(widths, std::greater());
    EXPECT_EQ(limited.crowded_out, widths[300]);
    std::erase_if(boxes, [&](const Box& box) { return box.cost.width <= widths[300]; });
    EXPECT_EQ(spelled(tree, limited.boxes), spelled(tree, boxes));
  };
  check([&](Detail detail) { return lay_out_top_down(tree, self_costs(tree), detail); });
  check([&](Detail detail) { return lay_out_bottom_up(tree, self_costs(tree), detail); });
  check([&](Detail detail) { return lay_out_in_order(tree, kHead, false, detail); });
}

TEST(Layout, ANarrowBoxIsLeftOutAndKeepsItsPlace) {
  const Profile profile = profile_of({{"c", 50}, {"b;x", 1}, {"a", 49}});
  const Sources sources{Source{}, Source{&profile}};
  const CallTree tree(sources);
  EXPECT_THAT(spelled(tree, lay_out_top_down(tree, self_costs(tree), {0.02}).boxes),
              ElementsAre("all@0 0+100", "a@1 0+49", "c@1 50+50"));
  EXPECT_THAT(spelled(tree, lay_out_in_order(tree, kHead, false, {0.02}).boxes),
              ElementsAre("all@0 0+100", "c@1 0+50", "a@1 51+49"));
}

TEST(Layout, VanishedCodeKeepsItsWidthAndARenamedFunctionIsOne) {
  const Profile base = profile_of({{"gone", 60}, {"old_name", 20}});
  const Profile head = profile_of({{"added", 5}, {"new_name", 10}});
  const std::map<std::string, std::string> renames{{"old_name", "new_name"}};
  const Sources sources{Source{.profile = &base, .scale = 0.5, .renames = &renames}, Source{&head}};
  const CallTree tree(sources);
  EXPECT_THAT(spelled(tree, lay_out_top_down(tree, self_costs(tree), {}).boxes),
              ElementsAre("all@0 0+45", "added@1 0+5", "gone@1 5+30", "new_name@1 35+10"));
}

TEST(Layout, DepthNeedsNoCallStack) {
  constexpr size_t kDepth = 300'000;
  Profile profile({SampleType{"samples", "count"}});
  const FrameId frame = profile.intern(Frame{.function = profile.intern("again")});
  StackId stack = StackId::root;
  for (size_t depth = 0; depth < kDepth; ++depth) stack = profile.push(stack, frame);
  profile.add({stack}, 0, 1);
  const Sources sources{Source{}, Source{&profile}};
  const CallTree tree(sources);
  EXPECT_EQ(lay_out_top_down(tree, self_costs(tree), {}).boxes.back().depth, kDepth);
  EXPECT_EQ(lay_out_bottom_up(tree, self_costs(tree), {}).boxes.back().depth, kDepth);
  EXPECT_EQ(lay_out_in_order(tree, kHead, false, {}).boxes.back().depth, kDepth);
}

}  // namespace
}  // namespace whyslow::flamegraph
