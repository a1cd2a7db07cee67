#include <cmath>
#include <map>
#include <random>
#include <set>

#include "support/temporary_folder.h"
#include "tests/support/testing.h"
#include "workflows/diagnose/bisect/commit_search.h"
#include "workflows/diagnose/bisect/saved_steps.h"
#include "workflows/measure/stats/run_order.h"
#include "workflows/measure/stats/sequence.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::bisect {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double kThreshold = 0.02;

// Commits "0" to "64" in a line, on a machine with noise, outliers and a neighbour that comes and goes.
class Simulation : public History, public CommitTester {
 public:
  explicit Simulation(unsigned seed) : random_(seed) {}

  std::vector<CommitId> path(const CommitId& older, const CommitId& newer) const override {
    std::vector<CommitId> commits;
    for (int number = std::stoi(older); number <= std::stoi(newer); ++number) commits.push_back(std::to_string(number));
    return commits;
  }
  std::vector<Span> branches(const CommitId&, const CommitId&) const override { return {}; }

  std::optional<Batch> sample(const CommitId& older, const CommitId& newer) override {
    if (++batches == stop_at_batch) throw std::runtime_error("interrupted");
    if (broken.contains(std::stoi(newer))) return std::nullopt;
    Batch batch;
    if (std::pair(older, newer) != std::exchange(sampled_, {older, newer})) round_ = 0;
    while (batch.older.size() < 4) {
      const bool older_first = stats::base_goes_first(round_++);
      if (older_first) batch.older.push_back(run(older));
      batch.newer.push_back(run(newer));
      if (!older_first) batch.older.push_back(run(older));
    }
    if (misleading.erase(std::stoi(newer)) > 0) batch = {{1}, {2}, true};
    return batch;
  }

  std::optional<double> confirm(const CommitId& older, const CommitId& newer) override {
    constexpr int kMostRuns = 100;
    Batch all;
    for (const stats::Look& look : stats::plan_looks(stats::kErrorBudget).looks) {
      while (std::ssize(all.older) < look.runs) {
        all.older.push_back(run(older));
        all.newer.push_back(run(newer));
      }
      const Case judged = stats::judge(all.older, all.newer, Better::lower, {kThreshold, look.error_rate, false});
      if (judged.verdict == Verdict::regressed || judged.verdict == Verdict::improved)
        return std::log(1 - judged.improvement.value_or(0));
      if (look.runs >= kMostRuns || !stats::worth_more_runs(judged, kThreshold, kMostRuns, false)) break;
    }
    return std::nullopt;
  }

  void announce(const Span&, bool, size_t) override {}

  FoundSteps bisect(CommitTester* through = nullptr) {
    CommitTester& tester = through != nullptr ? *through : *this;
    const auto change = tester.confirm("0", "64");
    return change ? search(*this, tester, {"0", "64", *change}, kThreshold) : FoundSteps();
  }

  std::map<int, double> steps;  // The factor that a commit brings.
  std::set<int> broken;
  std::set<int> misleading;  // Looks slow once.
  double noise = 0.005;
  double neighbour = 1;
  int batches = 0;
  int stop_at_batch = 0;

 private:
  double run(const CommitId& commit) {
    if (std::bernoulli_distribution(0.05)(random_)) is_busy_ = !is_busy_;
    double cost = std::lognormal_distribution(0.0, noise)(random_) * (is_busy_ ? neighbour : 1);
    if (std::bernoulli_distribution(0.03)(random_)) cost *= 1.5;
    for (const auto& [place, factor] : steps) cost *= place <= std::stoi(commit) ? factor : 1;
    return cost;
  }

  std::mt19937 random_;
  bool is_busy_ = false;
  std::pair<CommitId, CommitId> sampled_;
  unsigned round_ = 0;
};

std::vector<int> culprits_of(const FoundSteps& found) {
  std::vector<int> numbers(found.steps.size());
  std::ranges::transform(found.steps, numbers.begin(), [](const Step& step) { return std::stoi(step.span.newer); });
  return numbers;
}

TEST(Search, FindsATenPercentStepBesideABusyNeighbour) {
  constexpr int kTrials = 192;
  int right = 0;
  for (int runs = 0; runs < kTrials; ++runs) {
    Simulation world(runs);
    world.steps = {{runs % 64 + 1, 1.1}};
    world.noise = 0.04;
    world.neighbour = 1.3;
    right += static_cast<int>(culprits_of(world.bisect()) == std::vector{runs % 64 + 1});
  }
  RecordProperty("right", right);
  EXPECT_GE(right, kTrials * 19 / 20);
}

TEST(Search, BlamesNothingWhenTheEndsDifferedByChance) {
  for (int runs = 0; runs < 40; ++runs) {
    Simulation world(runs);
    world.noise = 0.04;
    world.neighbour = 1.3;
    EXPECT_THAT(search(world, world, {"0", "64", 0.05}, kThreshold).steps, IsEmpty()) << runs;
  }
}

TEST(Search, DoesNotRunAgainWhatTheHalvingHasSettled) {
  Simulation world(1);
  world.steps = {{64, 3}};
  EXPECT_THAT(culprits_of(world.bisect()), ElementsAre(64));
  EXPECT_EQ(world.batches, 6);
}

TEST(Search, RecoversFromAWrongTurn) {
  Simulation world(1);
  world.steps = {{50, 1.1}};
  world.misleading = {32};
  const FoundSteps found = world.bisect();
  EXPECT_THAT(culprits_of(found), ElementsAre(50));
  EXPECT_THAT(found.unresolved, IsEmpty());
}

TEST(Search, FindsTwoStepsLargestFirstAndSpeedUps) {
  Simulation world(2);
  world.steps = {{7, 1.08}, {41, 1.5}};
  EXPECT_THAT(culprits_of(world.bisect()), ElementsAre(41, 7));
  world.steps = {{1, 0.7}, {64, 0.8}};
  EXPECT_THAT(culprits_of(world.bisect()), ElementsAre(1, 64));
}

TEST(Search, FindsASmallStepBesideALargeOneOrSaysThatItCouldNotRuleItOut) {
  constexpr int kTrials = 100;
  constexpr double kSmallStep = 1.08;
  int found_both = 0;
  int silent = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Simulation world(trial);
    world.steps = {{20, 1.5}, {trial % 2 == 0 ? 7 : 50, kSmallStep}};
    world.noise = 0.04;
    world.neighbour = 1.3;
    const FoundSteps found = world.bisect();
    const bool has_both = found.steps.size() == 2;
    found_both += static_cast<int>(has_both);
    silent += static_cast<int>(!has_both && found.unresolved.empty() && found.unseen < std::log(kSmallStep));
  }
  RecordProperty("found_both", found_both);
  RecordProperty("silent", silent);
  EXPECT_GE(found_both, kTrials * 3 / 4);
  EXPECT_LE(silent, kTrials / 20);
}

TEST(Search, StepsAroundBrokenCommitsAndNamesThoseItCannotRuleOut) {
  Simulation world(3);
  world.steps = {{20, 1.2}};
  world.broken = {16, 30, 31, 32, 33};
  EXPECT_THAT(world.bisect().steps.at(0).untested, IsEmpty());
  world.broken = {19, 20};
  const FoundSteps found = world.bisect();
  EXPECT_THAT(culprits_of(found), ElementsAre(21));
  EXPECT_THAT(found.steps.at(0).untested, ElementsAre("19", "20"));
}

TEST(Search, CallsManySmallStepsADrift) {
  Simulation world(4);
  for (int commit = 1; commit <= 64; ++commit) world.steps[commit] = 1.004;
  const FoundSteps found = world.bisect();
  EXPECT_THAT(found.steps, IsEmpty());
  EXPECT_GT(found.unresolved.size(), 1u);
}

TEST(Search, ResumesWithoutRepeatingRuns) {
  const TemporaryFolder folder;
  Simulation whole(5), resumed(5);
  whole.steps = resumed.steps = {{23, 1.2}};
  whole.bisect();
  resumed.stop_at_batch = 4;
  SavedSteps first(resumed, folder / "saved");
  EXPECT_THROW(resumed.bisect(&first), std::runtime_error);
  SavedSteps second(resumed, folder / "saved");
  EXPECT_TRUE(second.is_resuming());
  EXPECT_THAT(culprits_of(resumed.bisect(&second)), ElementsAre(23));
  EXPECT_EQ(resumed.batches, whole.batches + 1);
}

}  // namespace
}  // namespace whyslow::bisect
