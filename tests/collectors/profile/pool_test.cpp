#include "collectors/profile/pool.h"

#include <gmock/gmock.h>

#include <random>

namespace whyslow {
namespace {

Sample sample_at(Profile& profile, std::initializer_list<std::string_view> functions) {
  StackId stack = StackId::root;
  for (const auto function : functions)
    stack = profile.push(stack, profile.intern(Frame{.function = profile.intern(function)}));
  return {stack, profile.with_label(LabelsId::none, label::thread, "worker")};
}

TEST(Profile, EqualStacksAndLabelsAreOneSample) {
  Profile profile({sample_type::cpu});
  for (const char* leaf : {"a", "b", "c", "b", "a"}) profile.add(sample_at(profile, {"main", leaf}), 0, 2);
  ASSERT_EQ(profile.samples().size(), 3U);
  EXPECT_EQ(profile.value(1, 0), 4);
  EXPECT_EQ(profile.stack_count(), 5U);
}

TEST(Profile, RepeatsAreFoundInAnyOrder) {
  std::minstd_rand random(1);
  for (int ascending = 0; ascending < 40; ++ascending) {
    Profile profile({sample_type::cpu});
    std::map<StackId, double> sums;
    for (int step = 0; step < 60; ++step) {
      const Sample sample = sample_at(profile, {std::to_string(step < ascending ? step / 2 : random() % 25)});
      profile.add(sample, 0, step);
      sums[sample.stack] += step;
    }
    ASSERT_EQ(profile.samples().size(), sums.size());
    for (size_t at = 0; at < sums.size(); ++at) EXPECT_EQ(profile.value(at, 0), sums[profile.samples()[at].stack]);
  }
}

TEST(Pool, GivesTheMeanRunAndKeepsEachRunApart) {
  std::vector<Capture> runs(2, Capture{Profile({sample_type::wall})});
  sample_at(runs[0].profile, {"unused"});
  const Sample waiting = sample_at(runs[0].profile, {"main", "wait"});
  runs[0].profile.add(waiting, 0, 10);
  runs[0].timeline = {{"worker", {{0, 10, waiting}}}};
  runs[0].locks = {{"small", "mutex", 2, 4, 3}, {"large", "mutex", 2, 6, 5}};
  runs[1].profile.add(sample_at(runs[1].profile, {"main", "wait"}), 0, 30);
  runs[1].locks = {{"large", "mutex", 4, 10, 4}};

  const Capture pooled = pool(runs);
  const Profile& profile = pooled.profile;
  EXPECT_EQ(profile.total(), 20);
  ASSERT_EQ(profile.samples().size(), 2U);
  EXPECT_EQ(profile.label(profile.samples()[1].labels, label::run), "1");
  EXPECT_EQ(profile.label(profile.samples()[1].labels, label::thread), "worker");
  EXPECT_EQ(pooled.timeline.at(0).spans.at(0).sample, profile.samples()[0]);
  EXPECT_THAT(pooled.locks.at(0), ::testing::FieldsAre("large", "mutex", 3, 8, 5));
}

}  // namespace
}  // namespace whyslow
