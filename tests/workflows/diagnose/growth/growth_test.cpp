#include "workflows/diagnose/growth/growth.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "workflows/diagnose/growth/power_law.h"

namespace whyslow::growth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(PowerLaw, FindsTheOrderThroughNoiseAndAFixedCost) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.02);
  int wrong = 0;
  for (int round = 0; round < 300; ++round) {
    const int exponent = 1 + round % 3;
    const double fixed_cost = round % 2 * 1.5e6;
    Points points;
    for (const double size : {1, 2, 4, 8})
      points.push_back({size, (fixed_cost + 1e6 * std::pow(size, exponent)) * noise(random)});
    wrong += order_of(fit_with_fixed_cost(points).fit.exponent) != order_of(exponent);
  }
  EXPECT_LE(wrong, 3);
}

TEST(PowerLaw, IsNotKnownFromOnePoint) {
  EXPECT_FALSE(fit_with_fixed_cost({}).is_known());
  EXPECT_FALSE(fit_with_fixed_cost({{2, 5}}).is_known());
}

// `parse` is linear. `count` is linear in the base, and quadratic in the head, where it also takes memory.
void add_size(Run& run, double size, std::uint64_t samples = 10'000) {
  Case& entry =
      run.result.cases.emplace_back(Case{"bench", {{"n", std::to_string(std::lround(size))}, {"mode", "fast"}}});
  CaseCaptures& captures = run.captures[run.result.cases.size() - 1];
  for (const bool is_head : {false, true}) {
    const double parse = 1e5 * size;
    const double count = is_head ? 1e3 * size * size : 1e5 * size;
    (is_head ? entry.head : entry.base) = {.median = parse + count,
                                           .usage = {{"peak_memory", 3e6 + (is_head ? size : 1000) * size * 4}}};
    entry.profiles.push_back({.side = is_head ? kHead : kBase, .operations = {2}});
    Capture& capture = (is_head ? captures.head : captures.base)[ProfileKind::cpu];
    capture = {Profile(std::vector{sample_type::cpu}), {.samples = samples}};
    Profile& profile = capture.profile;
    const auto call = [&](StackId from, const char* name, const char* file) {
      return profile.push(from,
                          profile.intern(Frame{profile.intern(name), profile.intern(file), profile.intern("bench")}));
    };
    const StackId main = call(StackId::root, "main", "a.cpp");
    profile.add({call(main, "parse", "a.cpp")}, 0, 2 * parse);
    profile.add({call(call(main, "count", "a.cpp"), "std::find", "/usr/include/algorithm")}, 0, 2 * count);
  }
}

std::vector<std::string> sentences(const Run& run) {
  std::vector<std::string> all;
  for (const Growth& growth : fit_growth(run)) all.push_back(growth.sentence);
  return all;
}

TEST(FitGrowth, NamesTheFunctionAndPredictsTheSizeThatTimedOut) {
  whyslow::Run run;
  for (const double size : {4000, 1000, 2000, 8000}) add_size(run, size);
  run.result.cases.back().head = {.status = Status::timeout};
  EXPECT_THAT(sentences(run),
              ElementsAre(HasSubstr("bench mode=fast was linear and is now quadratic in n"),
                          "count was linear and is now quadratic in n; 64.0 s expected at 8000, against 800 ms",
                          "parse is linear in n on both sides; 800 ms expected at 8000",
                          HasSubstr("peak memory was linear and is now quadratic")));
}

TEST(FitGrowth, GivesNoOrderForAFunctionWithFewSamples) {
  whyslow::Run run;
  for (const double size : {1000, 2000, 4000}) add_size(run, size, 400);
  EXPECT_THAT(sentences(run), ::testing::Contains(HasSubstr("count was linear and is now quadratic")));
  EXPECT_THAT(sentences(run), ::testing::Each(::testing::Not(HasSubstr("parse"))));
}

TEST(FitGrowth, DoesNotCallNLogNLinear) {
  whyslow::Run run;
  for (const double size : {1e3, 1e4, 1e5}) {
    run.result.cases.push_back({.name = "sort", .params = {{"n", std::to_string(size)}}});
    run.result.cases.back().head = {.median = size * std::log(size)};
  }
  EXPECT_THAT(sentences(run), ElementsAre(HasSubstr("sort is linear or n log n in n")));
}

TEST(FitGrowth, LeavesOutTheWaitForAProcessor) {
  whyslow::Run run;
  for (const double size : {1000, 2000, 4000}) add_size(run, size);
  const std::vector<std::string> idle = sentences(run);
  for (auto& [at, captures] : run.captures) {
    const Profile& cpu = captures.head.at(ProfileKind::cpu).profile;
    Profile wall = cpu.without_samples({sample_type::wall, sample_type::elapsed});
    for (std::size_t sample = 0; sample < cpu.samples().size(); ++sample) {
      const double stretched = cpu.value(sample, 0) * (2 + at);
      wall.add({cpu.samples()[sample].stack, wall.with_label({}, label::state, "running")},
               std::array{stretched, stretched});
    }
    captures.head[ProfileKind::wall] = {std::move(wall), {.samples = 10'000}};
    run.result.cases[at].profiles.push_back({.kind = ProfileKind::wall, .side = kHead, .operations = {2}});
  }
  EXPECT_EQ(sentences(run), idle);
}

TEST(FitGrowth, LeavesOutShortPhases) {
  whyslow::Run run;
  for (const double size : {1000, 2000, 4000}) {
    add_size(run, size);
    const Case whole = run.result.cases.back();
    for (const auto& [name, share] : {std::pair("long", 0.9), std::pair("short", 0.01)}) {
      Case& phase = run.result.cases.emplace_back(whole);
      phase.phase = name;
      phase.head = {.median = share * whole.head.value_or(SideScores()).median};
    }
  }
  EXPECT_THAT(sentences(run), ::testing::Contains(HasSubstr("[long] was linear")));
  EXPECT_THAT(sentences(run), ::testing::Each(::testing::Not(HasSubstr("[short]"))));
}

TEST(FitGrowth, NamesTheHeadWhereThereAreSeveral) {
  whyslow::Run run{{.sides = {{"base", "v1", "1"}, {"head", "v2", "2"}, {"head2", "fix", ""}}}};
  for (const double size : {1000, 2000, 4000}) add_size(run, size);
  EXPECT_THAT(sentences(run).at(0), ::testing::StartsWith("at fix: bench mode=fast was linear"));
}

TEST(FitGrowth, NeedsThreeSizes) {
  whyslow::Run run;
  for (const double size : {1000, 2000}) add_size(run, size);
  EXPECT_THAT(sentences(run), IsEmpty());
}

}  // namespace
}  // namespace whyslow::growth
