#include "tests/workflows/diagnose/explain/scenario.h"

namespace whyslow::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Causes, CostRollsUpThroughUnchangedCodeToTheEdit) {
  Scenario scenario({{"main;render:12;measure", 5, 105}, {"main;render:12;draw", 200, 200}});
  scenario.edit("render", 12);
  const Explanation explanation = scenario.answer().explanation;
  ASSERT_THAT(explanation.findings, ElementsAre(is_finding("render")));
  const Finding& finding = explanation.findings.front();
  EXPECT_EQ(finding.changed, Changed::source);
  EXPECT_EQ(finding.certainty, Certainty::suspected);
  EXPECT_EQ(finding.cause.value_or(Cause{}).line, 12);
  EXPECT_THAT(finding.stack, ElementsAre("main", "render"));
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("measure")));
  EXPECT_LT(finding.interval[0], 100e6);
  EXPECT_GT(finding.interval[1], 100e6);
  EXPECT_NEAR(finding.share + explanation.unexplained.value_or(9), 1, 1e-9);
}

TEST(Causes, AThreadThatMayOnlyHaveRunBesideTheAwaitedOneIsNoFinding) {
  Scenario scenario({{.stack = "task:6", .base_ms = 100, .head_ms = 400, .holds_up = {0.5, 0.5}, .is_guessed = true},
                     {.stack = "scrub", .base_ms = 100, .head_ms = 400, .holds_up = {0.5, 0.5}, .is_guessed = true}});
  scenario.edit("task", 6);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("task")));
  EXPECT_THAT(findings.front().evidence, Contains(HasSubstr("may be a bystander")));
}

TEST(Causes, InlinedMethodsThatOneSideCannotTellApartAreNoFindings) {
  for (const bool base_is_in_doubt : {false, true}) {
    Scenario scenario({{"main;~mix", base_is_in_doubt ? 10.0 : 110, base_is_in_doubt ? 110.0 : 10},
                       {"main;[inlined code]", base_is_in_doubt ? 100.0 : 0, 400},
                       {"main;~scratch:4", 5, 205}});
    scenario.edit("scratch", 4);
    EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("scratch")));
  }
}

TEST(Causes, UnsampledTimeIsNotGivenToACallerWhoseCalleesMayHaveIt) {
  // A thread dump finds the thread only after it has left the copy, and perhaps the method that made it.
  Scenario caller({{"main;sum", 100, 100}, {"main;[unsampled]", 0, 300}});
  EXPECT_THAT(caller.findings(), ::testing::IsEmpty());
  Scenario edited({{"main;sum", 100, 100}, {"main;[unsampled]", 0, 300}});
  edited.edit("main", 4);
  EXPECT_THAT(edited.findings().at(0).evidence, Contains(HasSubstr("or in one that it calls")));
  EXPECT_THAT(Scenario({{"main;sum", 100, 100}, {"main;power;[unsampled]", 0, 300}}).findings(),
              ElementsAre(is_finding("power")));
  EXPECT_THAT(Scenario({{"main;sum", 100, 100}, {"main", 0, 100}, {"main;[unsampled]", 0, 200}}).findings(),
              ElementsAre(is_finding("main")));
}

TEST(Causes, AWaitOfVirtualThreadsIsNotSaidToLieOutsideTheProgram) {
  const std::string unknown(kVirtualThreadFrame);
  EXPECT_THAT(Scenario({{unknown, 100, 400, "poll"}}).findings(), ElementsAre(is_finding(unknown, Mechanism::blocked)));
}

TEST(Causes, WorkThatMovedBetweenCalleesIsNetted) {
  Scenario scenario({{"main;decode:5;in_place", 200, 20}, {"main;decode:5;with_copy", 20, 300}});
  scenario.edit("decode", 4);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("decode")));
  EXPECT_NEAR(findings.front().share, 1, 0.2);
}

TEST(Causes, EditsOffTheStackAreNoSuspects) {
  Scenario scenario({{"main;append", 200, 200}, {"main;compact", 10, 110}});
  scenario.function("compact");
  scenario.edit("one", 30);
  scenario.edit("other", 40);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("compact")));
  EXPECT_EQ(findings.front().changed, Changed::no);
  EXPECT_FALSE(findings.front().cause);
  EXPECT_EQ(findings.front().certainty, Certainty::location);
}

TEST(Causes, AConstantIsTheSuspectOfTheFunctionThatUsesIt) {
  Scenario scenario({{"main;stretch;~mix", 50, 150}, {"main;seal;~mix", 150, 150}});
  scenario.changes.edits.push_back({.head = {"limits.h", 2, 1}, .line = 2, .declares = {"ROUNDS"}});
  scenario.function("stretch").uses = {0};
  scenario.function("stretch").code = changes::CodeChange::differs;
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("stretch")));
  EXPECT_EQ(findings.front().changed, Changed::code);
  EXPECT_EQ(findings.front().cause.value_or(Cause{}).file, "limits.h");
}

TEST(Causes, ANewHelperAndItsEditedCallerAreOneFinding) {
  Scenario scenario({{"main;write:9;sync", 100, 300}, {"main;write:5;acquire:2;await", 0, 200}, {"main;read", 90, 90}});
  scenario.edit("write", 5);
  changes::Function& helper = scenario.edit("acquire", 2);
  helper.base.reset();
  helper.source = changes::SourceChange::added;
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("write")));
  EXPECT_NEAR(findings.front().share, 1, 0.1);
}

TEST(Causes, AnOutermostWrapperDoesNotTakeTheNameOfItsInlinedBody) {
  EXPECT_THAT(Scenario({{"sum;~total", 100, 300}}).findings(), ElementsAre(is_finding("total")));
}

TEST(Causes, RenamesAndExtractionsAreNoFindings) {
  Scenario scenario({{"main;hash", 300, 0},
                     {"main;digest", 0, 300},
                     {"main;row", 300, 0},
                     {"main;row;body", 0, 300},
                     {"main;escape", 10, 110}});
  scenario.function("digest").base = changes::Definition{"hash", "bench.cpp"};
  scenario.edit("row", 3);
  scenario.edit("body", 1).base.reset();
  scenario.edit("escape", 9);
  const Explanation explanation = scenario.answer().explanation;
  EXPECT_THAT(explanation.findings, ElementsAre(is_finding("escape")));
  EXPECT_EQ(explanation.renames, (std::map<std::string, std::string>{{"hash", "digest"}}));

  scenario.changes = {};
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("escape"))) << "without sources";
}

TEST(Causes, WithoutSourcesASharedHelperIsToldAsTheCallerThatChanged) {
  const Scenario scenario({{"main;write;helper", 200, 200}, {"main;realign;helper", 10, 110}});
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("realign")));
}

TEST(Causes, WithoutSourcesUnconnectedMachineCodeIsNoSuspect) {
  Scenario scenario({{"main;spin", 100, 300}});
  scenario.function("read_settings").code = changes::CodeChange::differs;
  scenario.changes.knows_source = false;
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("spin")));
}

TEST(Causes, OffsettingGainsComeLast) {
  Scenario scenario({{"main;compile", 200, 100}, {"main;link", 100, 400}});
  scenario.edit("compile", 2);
  scenario.edit("link", 9);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("link"), is_finding("compile")));
  EXPECT_NEAR(findings.back().share, -0.5, 0.1);
}

TEST(Causes, ImprovementsAreExplainedPerOperation) {
  Scenario scenario({{"main;parse", 300, 100}, {"main;emit", 200, 400}});
  scenario.operations = {100, 200};
  scenario.verdict = Verdict::improved;
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("parse")));
  EXPECT_NEAR(findings.front().delta, -2.5e6, 0.2e6);
}

TEST(Causes, IdenticalCodeThatMovedPointsToLayout) {
  Scenario scenario({{"main;scan", 1000, 1120}});
  scenario.function("scan").code = changes::CodeChange::moved;
  scenario.edit("never_called", 50);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("scan")));
  EXPECT_THAT(findings.front().evidence, Contains(HasSubstr("layout")));
}

TEST(Causes, AChangeInEverythingHasNoFinding) {
  std::vector<Spent> spent;
  spent.reserve(30);
  for (int number = 0; number < 30; ++number) spent.push_back({"main;step" + std::to_string(number), 100, 130});
  const Explanation explanation = Scenario(spent).answer().explanation;
  EXPECT_THAT(explanation.findings, ::testing::IsEmpty());
  EXPECT_THAT(explanation.remarks, Contains(HasSubstr("no function stands out")));
}

TEST(Causes, NoneComesFromASideWithoutSamplesOrFromMarks) {
  EXPECT_THAT(Scenario({{"main;count", 80, 0}}).findings(), ::testing::IsEmpty());
  EXPECT_THAT(Scenario({{"main;build", 100, 100}, {"main;build;whyslow_phase;@write", 0, 100}}).findings(),
              ::testing::IsEmpty());
}

TEST(Suspects, AnEditWhoseLinesHoldTheExtraCostLeads) {
  Scenario scenario(
      {{"main:3;plan:20;estimate:6", 20, 120}, {"main:3;plan:20;estimate:7", 20, 120}, {"main:4;emit:30", 100, 100}});
  for (const auto& [function, line] : {std::pair("emit", 30), {"estimate", 6}, {"plan", 20}, {"main", 9}})
    scenario.edit(function, line);
  const auto suspects = scenario.ask(
      [](const explain::Profiled& profiled) { return explain::suspects(profiled, explain::Quantity::score); });
  EXPECT_NEAR(suspects[2].on_own_lines, 1, 0.1);
  EXPECT_GT(suspects[1].weight(), suspects[3].weight());
  EXPECT_GT(suspects[3].weight(), suspects[0].weight());
}

TEST(Suspects, EachOfTwoCausesGetsItsOwnMechanism) {
  Scenario scenario(
      {{"main;parse:5", 100, 300}, {"main;send;@usleep;[sleep]", 10, 110, "sleep"}, {"main;configure:9", 1, 1}});
  scenario.edit("parse", 5);
  scenario.edit("configure", 9);
  const Finding finding = scenario.ask([](const explain::Profiled& profiled) {
    return explain::profile_of_edit(profiled, explain::Quantity::score, 1, 0.33, {0}).finding;
  });
  EXPECT_THAT(finding, is_finding("configure", Mechanism::blocked));
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("the cost shows in send")));
}

}  // namespace
}  // namespace whyslow::testing
