#include "workflows/report/annotations.h"

#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

Case regression(const std::string& name, double improvement) {
  return {.name = name, .improvement = improvement, .verdict = Verdict::regressed};
}

TEST(Annotations, SitOnTheEditAndKeepUsersTextAsText) {
  Case entry = regression("a::b,c", -0.5);
  entry.explanation.findings = {{.function = "f\n::error::x",
                                 .file = "f.c",
                                 .line = 1,
                                 .certainty = Certainty::confirmed,
                                 .cause = Cause{"a,b.h", 7},
                                 .delta = 2e6,
                                 .share = 0.9,
                                 .evidence = {"more calls"}},
                                {.function = "minor", .share = 0.02}};
  EXPECT_EQ(
      github_annotations({.cases = {entry}}),
      "::warning file=a%2Cb.h,line=7,title=a%3A%3Ab%2Cc is 50%25 slower::Confirmed cause: this edit costs 2.00 ms "
      "more (f ::error::x), 90%25 of the change.%0Amore calls\n");
}

TEST(Annotations, NameTheHeadWhereThereAreSeveral) {
  const Result result{.sides = {{"base", "v1"}, {"head", "fine"}, {"head2", "broken"}},
                      .cases = {{.name = "parse"}, regression("parse", -48)}};
  EXPECT_THAT(github_annotations(result), ::testing::HasSubstr("title=parse at broken is 49 times slower::"));
}

TEST(Annotations, RankAThroughputByItsFactor) {
  Result result{.cases = {regression("time", -2), regression("rate", -0.99)}};
  result.cases[1].unit = "ops/s";
  result.cases[1].better = Better::higher;
  EXPECT_THAT(github_annotations(result), ::testing::StartsWith("::warning title=rate is 100 times slower"));
}

TEST(Annotations, AreTheTenLargestRegressions) {
  Result result{.cases = {{.name = "fine", .improvement = -0.9, .verdict = Verdict::inconclusive}}};
  for (int size = 1; size <= 12; ++size) result.cases.push_back(regression(std::to_string(size), -size / 100.0));
  const std::string commands = github_annotations(result);
  EXPECT_EQ(split(commands, "\n").size(), 10u);
  EXPECT_THAT(commands, ::testing::StartsWith("::warning title=12 is"));
}

}  // namespace
}  // namespace whyslow
