#include "tests/explain/scenario.h"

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
  EXPECT_EQ(finding.cause.value_or(Cause{}).line, 12);
  EXPECT_THAT(finding.stack, ElementsAre("main", "render"));
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("measure")));
  EXPECT_LT(finding.interval[0], 100e6);
  EXPECT_GT(finding.interval[1], 100e6);
  EXPECT_NEAR(finding.share + explanation.unexplained.value_or(9), 1, 1e-9);
}

TEST(Causes, WorkThatMovedBetweenCalleesIsNetted) {
  Scenario scenario({{"main;decode:5;in_place", 200, 20}, {"main;decode:5;with_copy", 20, 300}});
  scenario.edit("decode", 4);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("decode")));
  EXPECT_NEAR(findings.front().share, 1, 0.2);
}

TEST(Causes, AnEditThatSteersASiblingIsPreferredToADistantOne) {
  Scenario scenario({{"main;store;append", 200, 200}, {"main;store;compact", 10, 110}});
  scenario.edit("banner", 30, {"main"});
  scenario.edit("needs_compaction", 3, {"store"});
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("needs_compaction")));
  EXPECT_THAT(findings.front().evidence, Contains(HasSubstr("compact (")));
}

TEST(Causes, EquallyLikelyEditsOffTheStackAreNotGuessedBetween) {
  Scenario scenario({{"main;append", 200, 200}, {"main;compact", 10, 110}});
  scenario.function("compact");
  scenario.edit("one", 30, {"main"});
  scenario.edit("other", 40, {"main"});
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("compact")));
  EXPECT_EQ(findings.front().changed, Changed::no);
  EXPECT_FALSE(findings.front().cause);
}

TEST(Causes, ACostInTheCallerGoesToTheCalleeWhoseSignatureChanged) {
  Scenario scenario({{"main:50;@malloc", 5, 65}, {"main;parse", 40, 40}, {"main;column", 1, 1}});
  scenario.function("main").code = changes::CodeChange::differs;
  scenario.edit("parse", 10, {"main"});
  scenario.edit("column", 1, {"main"});
  EXPECT_THAT(scenario.findings(), ::testing::ElementsAre(is_finding("column", Mechanism::alloc)));
}

TEST(Causes, AnEditedCalleeThatIsOnlyCalledMoreIsPassedOver) {
  Scenario scenario({{"main;save:20;format:6", 20, 120}, {"main;load;format:6", 100, 100}});
  scenario.edit("format", 5);
  scenario.edit("save", 20);
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("save")));
}

TEST(Causes, AConstantIsTheCauseOfTheFunctionThatUsesIt) {
  Scenario scenario({{"main;stretch;~mix", 50, 150}, {"main;seal;~mix", 150, 150}});
  scenario.changes.edits.push_back({.head = {"limits.h", 2, 1}, .line = 2, .declares = {"ROUNDS"}});
  scenario.function("stretch").uses = {0};
  scenario.function("stretch").code = changes::CodeChange::differs;
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("stretch")));
  EXPECT_EQ(findings.front().changed, Changed::code);
  EXPECT_EQ(findings.front().cause.value_or(Cause{}).file, "limits.h");
}

TEST(Causes, AFunctionsOwnEditGoesBeforeAFieldOfATypeThatItUses) {
  Scenario scenario({{"main;set_value:8", 50, 150}, {"main;draw", 200, 200}});
  scenario.edit("set_value", 20).uses = {1};
  scenario.changes.edits.push_back(
      {.head = {"types.h", 2, 1}, .line = 2, .identifiers = {"mark"}, .declares = {"mark", "Object"}});
  scenario.function("set_value").head.value().identifiers = {"Object"};
  EXPECT_EQ(scenario.findings().at(0).cause.value_or(Cause{}).line, 20);
  scenario.function("set_value").head.value().identifiers = {"Object", "mark"};
  EXPECT_EQ(scenario.findings().at(0).cause.value_or(Cause{}).file, "types.h");
}

TEST(Causes, TheDeclarationThatIsShownIsNamedFirst) {
  Scenario scenario({{"main;stretch", 50, 150}, {"main;seal", 150, 150}});
  scenario.changes.edits.push_back({.line = 1, .declares = {"mark", "Object"}});
  scenario.changes.edits.push_back({.line = 2, .declares = {"ROUNDS"}});
  changes::Function& user = scenario.function("stretch");
  user.uses = {0, 1};
  user.code = changes::CodeChange::differs;
  user.head.value().identifiers = {"Object", "ROUNDS"};
  const Finding finding = scenario.findings().at(0);
  EXPECT_EQ(finding.cause.value_or(Cause{}).line, 2);
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("of ROUNDS and mark")));
}

TEST(Causes, ANewHelperAndItsEditedCallerAreOneFinding) {
  Scenario scenario({{"main;write:9;sync", 100, 300}, {"main;write:5;acquire:2;await", 0, 200}, {"main;read", 90, 90}});
  scenario.edit("write", 5);
  changes::Function& helper = scenario.edit("acquire", 2, {"write"});
  helper.base.reset();
  helper.source = changes::SourceChange::added;
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ElementsAre(is_finding("write")));
  EXPECT_NEAR(findings.front().share, 1, 0.1);
}

TEST(Causes, AnOutermostWrapperDoesNotTakeTheNameOfItsInlinedBody) {
  EXPECT_THAT(Scenario({{"sum;~total", 100, 300}}).findings(), ElementsAre(is_finding("total")));
}

TEST(Causes, AConstantThatSteersASiblingIsToldAsItsUser) {
  Scenario scenario({{"main;store;append", 200, 200}, {"main;store;compact", 10, 110}});
  scenario.changes.edits.push_back({.head = {"limits.h", 2, 1}, .line = 2, .declares = {"kMostLevels"}});
  changes::Function& user = scenario.function("needs_compaction");
  user.uses = {0};
  user.code = changes::CodeChange::differs;
  user.callers = {"store"};
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("needs_compaction")));
}

TEST(Causes, AMemberAddedForAnEditDoesNotImplicateItsClass) {
  Scenario scenario({{"main;Cache::get:8;Cache::compute", 10, 110}, {"main;draw", 200, 200}});
  scenario.edit("Cache::get", 8);
  scenario.changes.edits.back().identifiers = {"known_"};
  scenario.changes.edits.push_back({.identifiers = {"known_"}, .declares = {"known_", "Cache"}});
  scenario.function("Cache::compute").uses = {1};
  scenario.function("Cache::compute").code = changes::CodeChange::differs;
  EXPECT_THAT(scenario.findings(), ElementsAre(is_finding("Cache::get")));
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

TEST(Causes, AChangeInEverythingIsCalledSpread) {
  std::vector<Spent> spent;
  spent.reserve(30);
  for (int number = 0; number < 30; ++number) spent.push_back({"main;step" + std::to_string(number), 100, 130});
  const Explanation explanation = Scenario(spent).answer().explanation;
  EXPECT_THAT(explanation.findings, ::testing::IsEmpty());
  EXPECT_THAT(explanation.remarks, Contains(HasSubstr("spread over the whole program")));
}

}  // namespace
}  // namespace whyslow::testing
