#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <random>

#include "workflows/diagnose/experiments/edit_search.h"

namespace whyslow::diagnose {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

// A program whose cost is a function of the hunks that are undone.
class Model : public VariantTester {
 public:
  Model(std::size_t hunks, std::function<double(const HunkSet&)> restored)
      : order(hunks), restored_(std::move(restored)) {
    std::iota(order.begin(), order.end(), 0);
  }

  Probe probe(const HunkSet& undone, double) override {
    if (undone.size() < order.size()) built.insert(undone);
    if (built.size() > most_builds) throw std::out_of_range("time");
    for (const auto& [one, other] : needed_to_build) {
      if (undone.contains(one) && !undone.contains(other)) return {std::nullopt, false, {{one, other}}};
    }
    for (const auto& [one, other] : needed_to_run) {
      if (undone.contains(one) != undone.contains(other)) return {};
    }
    return {restored_(undone)};
  }
  Proof prove(const HunkSet& before, const HunkSet& after, const HunkSet&) override {
    const double restored = probe(after, 0).restored.value();
    const bool is_cause = restored - restored_(before) >= kLeastCause;
    return {is_cause ? Proof::Outcome::confirmed : Proof::Outcome::cleared, restored, restored < 1 - kLeastCause};
  }
  std::vector<std::size_t> related(const HunkSet&, const HunkSet&) override { return {}; }
  bool is_gain() const override { return head_is_better; }
  bool acts_alone(const HunkSet&) override { return profiles_vouch; }

  std::vector<HunkSet> causes() {
    EditSearch search(*this, ties_, order, {}, {});
    try {
      search.run();
    } catch (const std::out_of_range&) {
      open = search.open();
    }
    std::vector<HunkSet> found;
    for (const FoundCause& cause : search.causes()) found.push_back(cause.hunks);
    return found;
  }

  std::vector<std::size_t> order;
  std::vector<Tie> needed_to_build;
  std::vector<Tie> needed_to_run;
  bool profiles_vouch = false;
  bool head_is_better = false;
  std::size_t most_builds = 1000;
  std::set<HunkSet> built;
  std::vector<std::size_t> open;

 private:
  std::function<double(const HunkSet&)> restored_;
  Ties ties_;
};

auto caused_by(std::size_t hunk) {
  return [=](const HunkSet& undone) { return static_cast<double>(undone.count(hunk)); };
}

TEST(EditSearch, ARightFirstSuspectCostsOneBuild) {
  Model model(64, caused_by(0));
  model.profiles_vouch = true;
  EXPECT_THAT(model.causes(), ElementsAre(HunkSet{0}));
  EXPECT_EQ(model.built.size(), 1);
}

TEST(EditSearch, AnyOf64IndependentEditsLeavesABuildForTheLayoutOutOfTen) {
  for (std::size_t cause = 0; cause < 64; ++cause) {
    Model model(64, caused_by(cause));
    EXPECT_THAT(model.causes(), ElementsAre(HunkSet{cause}));
    EXPECT_LE(model.built.size(), 9) << cause;
  }
}

TEST(EditSearch, FindsSecondCausesPairsAndEditsOfWhichEitherIsSlow) {
  std::mt19937 random(7);
  for (int runs = 0; runs < 100; ++runs) {
    const std::size_t one = random() % 20;
    const std::size_t other = (one + 1 + random() % 19) % 20;
    Model two(20, [&](const HunkSet& undone) { return 0.7 * undone.count(one) + 0.3 * undone.count(other); });
    EXPECT_THAT(two.causes(), UnorderedElementsAre(HunkSet{one}, HunkSet{other}));
    Model pair(20, [&](const HunkSet& undone) { return undone.contains(one) || undone.contains(other) ? 1.0 : 0.0; });
    EXPECT_THAT(pair.causes(), ElementsAre(HunkSet{one, other}));
    Model either(20, [&](const HunkSet& undone) { return undone.contains(one) && undone.contains(other) ? 1.0 : 0.0; });
    EXPECT_THAT(either.causes(), ElementsAre(HunkSet{one, other}));
  }
}

TEST(EditSearch, WidensAnUnusableVariantByNoMoreThanItNeeds) {
  std::mt19937 random(11);
  for (int runs = 0; runs < 200; ++runs) {
    std::vector<std::size_t> hunks(16);
    std::iota(hunks.begin(), hunks.end(), 0);
    std::shuffle(hunks.begin(), hunks.end(), random);
    Model model(16, caused_by(hunks[0]));
    model.needed_to_build = {{hunks[0], hunks[1]}, {hunks[1], hunks[2]}, {hunks[3], hunks[4]}, {hunks[4], hunks[3]}};
    model.needed_to_run = {{hunks[5], hunks[6]}};
    EXPECT_THAT(model.causes(), ElementsAre(HunkSet{hunks[0], hunks[1], hunks[2]})) << runs;
    Model crashing(16, caused_by(hunks[0]));
    crashing.needed_to_run = {{hunks[0], hunks[1]}};
    EXPECT_THAT(crashing.causes(), ElementsAre(HunkSet{hunks[0], hunks[1]})) << runs;
  }
}

TEST(EditSearch, AHunkWhoseLossOnlyBreaksAnOptimisationIsNotItsCause) {
  // Hunk 0 tidies up after hunk 5, which made the gain.
  const auto restored = [](const HunkSet& undone) { return undone.contains(5) ? 1 : undone.contains(0) ? 0.7 : 0; };
  Model model(8, restored);
  model.head_is_better = true;
  EXPECT_THAT(model.causes(), ElementsAre(HunkSet{0, 5}));
  Model dependent(8, restored);
  dependent.head_is_better = true;
  dependent.needed_to_build = {{5, 0}};
  EXPECT_THAT(dependent.causes(), ElementsAre(HunkSet{0, 5}));
  Model tangled(8, restored);
  tangled.head_is_better = true;
  tangled.needed_to_run = {{1, 5}, {2, 5}, {3, 5}, {4, 5}};
  EXPECT_THAT(tangled.causes(), IsEmpty());
}

TEST(EditSearch, AChangeSpreadOverAllEditsHasNoCause) {
  Model model(40, [](const HunkSet& undone) { return static_cast<double>(undone.size()) / 40; });
  EXPECT_THAT(model.causes(), IsEmpty());
}

TEST(EditSearch, ConfirmsNoRewriteWhoseHunksCannotBeUndoneApart) {
  Model model(200, caused_by(0));
  for (std::size_t hunk = 1; hunk < 200; ++hunk) model.needed_to_run.emplace_back(0, hunk);
  EXPECT_THAT(model.causes(), IsEmpty());
  EXPECT_LT(model.built.size(), 20);
}

TEST(EditSearch, SaysHowFarItGot) {
  Model model(16, caused_by(9));
  model.most_builds = 3;
  EXPECT_THAT(model.causes(), IsEmpty());
  EXPECT_THAT(model.open, ElementsAre(8, 9, 10, 11));
}

}  // namespace
}  // namespace whyslow::diagnose
