#include <gmock/gmock.h>

#include <cstdlib>

#include "support/columns.h"
#include "support/files.h"
#include "support/temporary_folder.h"
#include "tests/flamegraph/profiles.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/headline.h"
#include "workflows/report/publish.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

SideScores scores_around(double median) {
  return {.median = median, .spread = 0.01, .samples = {median * 0.99, median, median * 1.01}};
}

Case changed_by(double improvement, double low, double high) {
  return {.name = "parse_large",
          .base = scores_around(412e6),
          .head = scores_around(412e6 * (1 - improvement)),
          .improvement = improvement,
          .interval = {{low, high}},
          .verdict = high < 0  ? Verdict::regressed
                     : low > 0 ? Verdict::improved
                               : Verdict::unchanged};
}

Result diagnosis() {
  Case entry = changed_by(-0.36, -0.39, -0.33);
  entry.explanation = {.base_mean = 412e6, .head_mean = 562e6, .unexplained = 0.12};
  entry.explanation.findings.push_back(
      {.function = "Lexer::next_token",
       .file = "src/lexer.cpp",
       .line = 84,
       .changed = Changed::source,
       .certainty = Certainty::confirmed,
       .cause = Cause{"src/lexer.cpp", 86, "3f2a1c9000", "Copy", "@@ -1 +1 @@\n ```\n+b\n"},
       .patch = "undo",
       .delta = 132e6,
       .interval = {122e6, 142e6},
       .share = 0.88,
       .evidence = {"allocation: 2.1 M more allocations, through std::string::substr"}});
  entry.explanation.undo_patch = "undo";
  return {.subcommand = "diagnose", .cases = {entry}};
}

Capture cpu_capture(const std::vector<std::pair<std::string, double>>& stacks) {
  Capture capture{Profile({sample_type::cpu})};
  for (const auto& [path, cost] : stacks) capture.profile.add({flamegraph::stack_of(capture.profile, path)}, 0, cost);
  return capture;
}

std::string on_screen(const Run& run, int columns) {
  setenv("COLUMNS", std::to_string(columns).c_str(), 1);
  setenv("NO_COLOR", "1", 1);
  return terminal_report(run, "out");
}

TEST(Wording, ChangesReadAsPeopleSayThem) {
  EXPECT_EQ(describe_estimate(changed_by(-0.36, -0.39, -0.33)), "36% slower (33% to 39%)");
  EXPECT_EQ(describe_estimate(changed_by(-48, -51, -45)), "49 times slower (46 to 52 times)");
  EXPECT_EQ(describe_estimate(changed_by(0.75, 0.7, 0.8)), "4.0 times faster (3.3 to 5.0 times)");
  EXPECT_EQ(describe_estimate(changed_by(0.001, -0.004, 0.006)), "0.1% faster (0.4% slower to 0.6% faster)");
  EXPECT_EQ(describe_estimate(changed_by(-2, -2.02, -1.99)), "3.0 times slower (2.99 to 3.02 times)");
  EXPECT_EQ(describe_interval(changed_by(-0.97, -1.3, -0.74)), "74% slower to 2.3 times slower");
  EXPECT_EQ(tabulate_interval(changed_by(-15, -1e20, 0.2)), "too few runs");
  EXPECT_EQ(tabulate_interval(changed_by(-15, -2826, 0.2)), "2827× slower to 20% faster");
  EXPECT_EQ(tabulate_interval(changed_by(-0.4, -1.0, -0.052)), "5.2% slower to 2.0× slower");
  EXPECT_EQ(tabulate_interval(changed_by(-0.36, -0.39, -0.33)), "+33% to +39%");
  EXPECT_EQ(describe_estimate({.unit = "errors/s", .improvement = -0.5}), "50% higher");
  EXPECT_EQ(describe_estimate({.unit = "ops/s", .better = Better::higher, .improvement = -0.9}), "10 times slower");
  EXPECT_EQ(describe_estimate({.unit = "bytes", .improvement = -0.5}), "50% higher");
  EXPECT_EQ(describe_estimate({.unit = "bytes", .improvement = 1}), "100% lower");
  EXPECT_EQ(describe_estimate({.improvement = -2, .lower_bound = true}), "at least 3.0 times slower");
}

TEST(Wording, APlusIsMoreCostAndNothingHasNoSign) {
  EXPECT_EQ(tabulate_change(changed_by(-0.36, -0.39, -0.33)), "+36%");
  EXPECT_EQ(tabulate_change({.unit = "ops/s", .better = Better::higher, .improvement = -0.36}), "36% slower");
  EXPECT_EQ(tabulate_change(changed_by(-1e-6, -1e-4, 1e-4)), "0%");
  EXPECT_EQ(describe_estimate(changed_by(1e-6, -1e-6, 1e-4)), "the same (0% to 0.01% faster)");
}

TEST(Wording, AScoreThatWasZeroHasNoRatio) {
  Case bytes = changed_by(-1, -1.1, -0.9);
  bytes.metric = bytes.unit = "B/op";
  bytes.secondary = true;
  bytes.base = scores_around(0);
  bytes.head = scores_around(640e3);
  EXPECT_EQ(tabulate_change(bytes), "from 0");
  EXPECT_EQ(headline({{.cases = {changed_by(0, -0.01, 0.01), bytes}}}),
            "parse_large is unchanged in speed, but its B/op is up from 0 to 640 kB/op.");
}

TEST(Wording, TheUsageOfAWholeProcessSaysSo) {
  Case entry{.head = SideScores{.usage = {{"cpu_time", 1e8}, {"user_time", 1e8}}}};
  EXPECT_EQ(describe_usage(entry), "whole process: CPU time 100 ms");
  entry.head->usage["cpu_time"] = 1e3;
  EXPECT_EQ(describe_usage(entry), "CPU time 1.00 µs");
}

TEST(Wording, TwoModesAreTwoScores) {
  EXPECT_EQ(describe_score(SideScores{.median = 109e6, .modes = {{91e6, 0.5}, {127e6, 0.5}}}, "ns/op"),
            "91.0 ms or 127 ms");
  const SideScores side{.modes = {{91e6, 0.5}, {127e6, 0.5}},
                        .usage = {{"cpu_time", 109e6}, {"user_time", 109e6}, {"peak_memory", 2e6}}};
  EXPECT_EQ(describe_usage({.head = side}), "whole process: peak memory 2.00 MB");
}

TEST(Wording, ACommandThatCannotStartIsToldOnceAndIsNoCrash) {
  const SideScores side{.status = Status::crashed, .detail = "cannot run ./b"};
  const Result result{.cases = {{.name = "./b", .base = side, .head = side, .verdict = Verdict::failed}}};
  EXPECT_EQ(terminal_report(result, {}), "./b   failed\n  both sides: cannot run ./b\n");
  EXPECT_EQ(headline({result}), "./b failed on both sides.");
}

TEST(Wording, AChangeInMemoryIsToldOnce) {
  Case entry{.head = SideScores{.usage = {{"cpu_time", 1e8}, {"user_time", 1e8}, {"peak_memory", 45e6}}}};
  entry.memory_changes = {{"peak_memory", 7e6, 45e6}, {"allocations", 1, 4.2e6}};
  EXPECT_EQ(describe_memory_changes(entry), "memory grew: peak 7.00 MB -> 45.0 MB, allocations 1 -> 4.20 M");
  EXPECT_EQ(describe_usage(entry), "whole process: CPU time 100 ms");
}

TEST(Headline, GrowthInMemoryIsNews) {
  Result result{.cases = {changed_by(0.4, 0.3, 0.5), changed_by(0, -0.01, 0.01)}};
  result.cases[1].memory_changes = {{"peak_memory", 7e6, 45e6}};
  EXPECT_EQ(headline({result}),
            "2 cases: 1 improved, 1 unchanged; memory grew in 1. parse_large is unchanged in speed, but its peak "
            "memory went from 7.00 MB to 45.0 MB.");
  result.cases[1].would_trip = result.gate = {Gate::memory};
  EXPECT_THAT(markdown_summary({result}), HasSubstr("gate memory fails for parse"));
}

TEST(Patches, OfCasesWithoutProfilesDoNotShareAFile) {
  Result result{.cases = {{.explanation = {.undo_patch = "one"}}}};
  EXPECT_EQ(undo_patch_file(result, result.cases[0]), "undo.patch");
  result.cases.push_back({.explanation = {.undo_patch = "another"}});
  EXPECT_NE(undo_patch_file(result, result.cases[0]), undo_patch_file(result, result.cases[1]));
}

TEST(Headline, ClaimsNothingOfSlowdownsTooRareForItsRuns) {
  Case entry = changed_by(0, -0.01, 0.01);
  entry.head->samples.assign(30, 412e6);
  EXPECT_EQ(headline({{.threshold = 0.02, .cases = {entry}}}),
            "parse_large is unchanged: its usual run differs by at most 2%, and a slowdown in fewer than 1 run of 10 "
            "could go unseen.");
}

TEST(Headline, SaysWhatWasNotMeasured) {
  Case entry{.name = "sort", .base = SideScores{}, .head = SideScores{}, .verdict = Verdict::unchanged};
  entry.scoring = Scoring::not_measured;
  EXPECT_EQ(headline({{.cases = {entry}}}), "sort is unchanged: nothing that it executes or reads differs.");
  Result result{.cases = {entry, {.base = SideScores{.status = Status::missing}, .head = scores_around(1)}}};
  result.cases[1].verdict = Verdict::inconclusive;
  result.unfinished = true;
  EXPECT_THAT(headline({result}), AllOf(HasSubstr("cut short"), HasSubstr("1 unchanged, 1 head only.")));
  result = {};
  result.error = "the head does not build:\nlexer.cpp:3: error";
  EXPECT_EQ(headline({result}), "The run failed: the head does not build.");
}

TEST(Suite, TheAnswerComesFirstAndTheRestIsShort) {
  Result result;
  for (int number = 0; number < 38; ++number) {
    result.cases.push_back(changed_by(0, -0.01, 0.01));
    result.cases.back().notes = {"It could have seen " + std::to_string(number) + "%."};
  }
  result.cases.push_back(changed_by(-2, -2.1, -1.9));
  Case& rate = result.cases.emplace_back(changed_by(-0.99, -0.991, -0.989));
  rate.name = "rate";
  rate.unit = "ops/s";
  rate.better = Better::higher;
  const std::string text = on_screen({result}, 200);
  EXPECT_THAT(text, ::testing::StartsWith("40 cases: 2 regressed, 38 unchanged. rate is 100 times slower (91 to 111 "
                                          "times).\nGeometric mean of 40 cases: 15% slower.\nThe worst: rate (100 "
                                          "times slower), parse_large (3.0 times slower).\n"));
  EXPECT_THAT(text, AllOf(::testing::ContainsRegex("verdict\nrate"), HasSubstr("and 33 more unchanged"),
                          HasSubstr("parse_large and, with other figures, 37 other cases: It could have seen 0%.")));
  EXPECT_LT(split(text, "\n").size(), 20U);
}

TEST(Headline, NamesTheChangeAndItsCause) {
  Result result = diagnosis();
  const std::string sentence =
      "parse_large is 36% slower (33% to 39%); the cause of 88% of it is the edit at src/lexer.cpp:86 in "
      "Lexer::next_token, confirmed by undoing it.";
  EXPECT_EQ(headline({result}), sentence);
  result.cases.insert(result.cases.begin(), {changed_by(0, -0.01, 0.01), changed_by(0.4, 0.3, 0.5)});
  EXPECT_EQ(headline({result}), "3 cases: 1 regressed, 1 improved, 1 unchanged. " + sentence);
  result.cases[0].secondary = true;
  EXPECT_THAT(headline({result}), ::testing::StartsWith("2 cases and 1 further score: "));
}

TEST(Headline, ACounterOfUnknownDirectionOnlyChanged) {
  Case counter = changed_by(-0.25, -0.3, -0.2);
  counter.metric = counter.unit = "req/s";
  counter.direction_assumed = counter.secondary = true;
  EXPECT_EQ(describe_verdict(counter), "changed: 25% higher (20% to 30%), 3 runs a side");
  EXPECT_EQ(tabulate_change(counter), "25% higher");
  EXPECT_EQ(headline({{.cases = {changed_by(0.2, 0.17, 0.23), counter}}}), "parse_large is 20% faster (17% to 23%).");
}

TEST(Headline, NamesUncommittedChangesAsACulprit) {
  EXPECT_THAT(headline({{.cases = {changed_by(-0.36, -0.39, -0.33)}, .culprits = std::vector<Culprit>(1)}}),
              ::testing::StartsWith("The change came with the uncommitted changes. parse_large is"));
}

TEST(Table, OnlyTheCostOfAnOperationIsPerOperation) {
  Result result{.cases = std::vector(3, changed_by(0, -0.01, 0.01))};
  result.cases[1].phase = "emit";
  result.cases[2].metric = "latency_p99";
  result.cases[1].secondary = result.cases[2].secondary = true;
  EXPECT_THAT(case_table(result).at(1).cells, ::testing::ElementsAre("412 ms/op", "412 ms/op", "412 ms"));
}

TEST(Table, UsageIsInWords) {
  Case entry = changed_by(-0.24, -0.3, -0.2);
  entry.base = {.usage = {{"cpu_time", 100}}};
  entry.head = {.usage = {{"cpu_time", 124}}};
  EXPECT_THAT(on_screen({{.cases = {entry, entry}}}, 200), ::testing::ContainsRegex("24% higher +regressed"));
}

TEST(Table, CpuTimeIsComparedOnlyForEqualWork) {
  Case entry = changed_by(-0.24, -0.3, -0.2);
  entry.base = entry.head = {.usage = {{"cpu_time", 100}, {"peak_memory", 1}, {"operations", 50}}};
  EXPECT_THAT(on_screen({{.cases = {entry, entry}}}, 200), HasSubstr("CPU time"));
  entry.head->usage["operations"] = 40;
  EXPECT_THAT(on_screen({{.cases = {entry, entry}}}, 200), Not(HasSubstr("CPU time")));
}

TEST(Headline, ClaimsNoMoreThanIsKnown) {
  Case entry{.name = "sort", .base = scores_around(1e6), .head = scores_around(3e6), .improvement = -2};
  EXPECT_EQ(headline({{.cases = {entry}}}), "sort looks 3.0 times slower, which may be noise.");
  entry.head = {.status = Status::timeout};
  entry.verdict = Verdict::failed;
  entry.lower_bound = true;
  EXPECT_EQ(headline({{.cases = {entry}}}), "sort is at least 3.0 times slower, as the head timed out.");
  entry.improvement.reset();
  EXPECT_EQ(headline({{.cases = {entry}}}), "sort could not be compared: base 1.00 ms, head timed out.");
}

TEST(Terminal, ShowsTheVerdictTheRunsAndTheFindings) {
  EXPECT_THAT(
      on_screen({diagnosis()}, 120),
      ::testing::StartsWith(R"(parse_large   412 ms -> 560 ms   regressed: 36% slower (33% to 39%), 3 runs a side
  base  ∘∘∘·········································  ±1.0%
  head  ········································∘∘·∘  ±1.0%
        408 ms                                566 ms

   +132 ms  88%  Lexer::next_token   src/lexer.cpp:86   confirmed, in 3f2a1c9
                 + b
                 allocation: 2.1 M more allocations, through std::string::substr
  +18.0 ms  12%  unexplained
  undo it: git )"));
}

TEST(Findings, OnlyAConfirmedEditIsCalledTheCause) {
  Result result = diagnosis();
  Finding& finding = result.cases[0].explanation.findings[0];
  result.cases[0].explanation.undo_patch.clear();
  finding.certainty = Certainty::suspected;
  for (const std::string& text : {headline({result}), on_screen({result}, 200), markdown_summary({result})})
    EXPECT_THAT(text, AllOf(HasSubstr("suspect"), HasSubstr("not confirmed"), Not(HasSubstr("cause"))));
  EXPECT_THAT(on_screen({result}, 200), HasSubstr("±10.0 ms"));
  finding.certainty = Certainty::location;
  finding.cause.reset();
  EXPECT_THAT(headline({result}), HasSubstr("the cost shows in Lexer::next_token, and no cause is known"));
}

TEST(Findings, BothHalvesOfAMoveAreShown) {
  Result result = diagnosis();
  result.cases[0].explanation.findings[0].tied = {{"src/lexer.cpp", 70, "", "", "@@ -1 +1 @@\n-moved();\n"}};
  for (const std::string& text : {on_screen({result}, 200), markdown_summary({result})})
    EXPECT_THAT(text, AllOf(HasSubstr("src/lexer.cpp:70"), HasSubstr("moved();")));
}

TEST(Findings, OneCauseOfManyCasesIsToldOnce) {
  Result result = diagnosis();
  result.cases.push_back(result.cases[0]);
  result.cases[0].name = "parse_small";
  result.cases[0].improvement = -0.1;
  for (const std::string& text : {on_screen({result}, 200), markdown_summary({result})}) {
    EXPECT_THAT(text, ::testing::ContainsRegex("lexer.cpp:86 .*confirmed.*: parse.?_large, parse.?_small"));
    EXPECT_EQ(text.find("2.1 M more"), text.rfind("2.1 M more"));
    EXPECT_THAT(text, ::testing::ContainsRegex("same cause is confirmed for parse.?_small"));
  }
}

TEST(Terminal, KeepsToANarrowScreenAndDropsControlCharacters) {
  Result result = diagnosis();
  result.cases.push_back(changed_by(0, -0.01, 0.01));
  result.cases[0].explanation.undo_patch.clear();  // A path is never broken.
  result.cases.back().name = std::string(90, 'x') + "\x1b[2J\x1b]0;title\a/1024";
  for (const int columns : {50, 60, 80}) {
    const std::string text = on_screen({result}, columns);
    EXPECT_THAT(text, AllOf(HasSubstr("/1024"), HasSubstr("unchanged"), HasSubstr("substr"), Not(HasSubstr("\x1b"))));
    for (const std::string_view line : split(text, "\n")) EXPECT_LE(count_columns(line), columns) << line;
  }
}

TEST(Terminal, NamesEachOfSeveralHeads) {
  Result result{.sides = {{"base", "v1"}, {"head", "broken"}, {"head", "fixed"}},
                .cases = {changed_by(-0.36, -0.39, -0.33), changed_by(0, -0.01, 0.01)}};
  EXPECT_THAT(on_screen({result}, 200), ::testing::ContainsRegex("broken[^\n]*regressed\n[^\n]*fixed[^\n]*unchanged"));
  EXPECT_EQ(headline({result}), "2 cases: 1 regressed, 1 unchanged. parse_large at broken is 36% slower (33% to 39%).");
  result.cases[1].notes = {"A note."};
  EXPECT_THAT(table_notes(result), ::testing::ElementsAre("parse_large at fixed: A note."));
}

TEST(Terminal, AProfileChargesLibrariesToTheirCallerAndSaysWhatWasLost) {
  whyslow::Run run{{.subcommand = "profile", .cases = {{.name = "./bench"}}}};
  run.result.cases[0].profiles = {{.kind = ProfileKind::cpu, .quality = {.samples = 90, .lost_samples = 10}},
                                  {.kind = ProfileKind::lock, .quality = {.unavailable = "it is linked statically"}}};
  run.captures[0].head[ProfileKind::cpu] = cpu_capture({{"main;order;std::sort;std::swap", 75e6}, {"main", 25e6}});
  EXPECT_THAT(on_screen(run, 120),
              AllOf(HasSubstr("75.0 ms   75%  order  mostly in std::sort"), HasSubstr("cpu: 10 of 100 samples lost"),
                    HasSubstr("lock: no profile: it is linked statically")));
}

TEST(Terminal, LeavesAFewCutStacksToTheFiles) {
  Result result = diagnosis();
  result.cases[0].profiles = {{.kind = ProfileKind::cpu, .quality = {.samples = 1000, .cut_stacks = 4}},
                              {.kind = ProfileKind::wall, .quality = {.samples = 1000, .cut_stacks = 40}}};
  EXPECT_THAT(on_screen({result}, 120), AllOf(HasSubstr("wall: 40 of 1000 stacks cut"), Not(HasSubstr("cpu: 4"))));
  EXPECT_THAT(markdown_summary({result}), HasSubstr("cpu: 4 of 1000 stacks cut"));
}

TEST(Summary, UsersTextStaysText) {
  Result result = diagnosis();
  result.cases[0].name = "a|b <img src=x>";
  result.sides = {{.name = "head", .subject = "[link](x) @someone\n# heading"}};
  const std::string summary = markdown_summary({result});
  EXPECT_THAT(summary, AllOf(HasSubstr("a\\|b &lt;img"), HasSubstr("\\[link\\]"), HasSubstr("`Lexer::next_token`")));
  for (const char* live : {"<img", "@someone", "\n# heading", "\n ```\n"}) EXPECT_THAT(summary, Not(HasSubstr(live)));
}

TEST(Summary, HoldsTheWholeCommandToRepeat) {
  const std::string invocation = "whyslow diagnose --build '" + std::string(300, 'x') + "' -- ./bench";
  EXPECT_THAT(markdown_summary({{.invocation = invocation}}), HasSubstr("`" + invocation + "`"));
}

TEST(Summary, FitsAGitHubCommentAndKeepsTheRegression) {
  Result result{.invocation = std::string(100'000, '|'), .warnings = std::vector(500, std::string(900, '<'))};
  for (int number = 0; number < 3000; ++number) {
    Case& entry = result.cases.emplace_back(diagnosis().cases[0]);
    entry.name = std::string(300, '<') + std::to_string(number);
    entry.notes = {entry.name};
    entry.verdict = Verdict::inconclusive;
  }
  result.cases.push_back(diagnosis().cases[0]);
  const std::string summary = markdown_summary({result});
  EXPECT_LE(summary.size(), 65'536U);
  EXPECT_THAT(summary, AllOf(HasSubstr("| `parse_large` |"), HasSubstr("more than fits here")));
}

TEST(Csv, QuotesTextAndKeepsEveryDigit) {
  Case entry = changed_by(-0.361234, -0.39, -0.33);
  entry.name = "=sum(a,\"b\")";
  entry.params = {{"size", "10"}};
  entry.head = {.status = Status::timeout};
  const std::string csv = csv_table({.cases = {entry}});
  EXPECT_EQ(
      split(csv, "\n").at(1),
      R"csv("'=sum(a,""b"")",size=10,time,,,412000000,,-0.361234,-0.39,-0.33,ns/op,lower,regressed,ok,3,0.01,,,timeout,0,,,)csv");
}

TEST(Publish, WritesFoldedPerRunAndGraphsPerOperation) {
  const TemporaryFolder folder;
  whyslow::Run run{diagnosis()};
  run.result.cases[0].profiles = {{.side = kBase, .operations = {1000}}, {.side = kHead, .operations = {500}}};
  run.captures[0].base[ProfileKind::cpu] = cpu_capture({{"main;work", 1e9}});
  run.captures[0].head[ProfileKind::cpu] = cpu_capture({{"main;work", 1e9}});
  RunFolderWriter writer(folder / "out");
  publish(writer, run);
  for (const char* file : {"result.json", "summary.md", "results.csv", "report.html", "base/cpu.pb.gz", "base/cpu.svg",
                           "head/cpu.reversed.svg", "cpu.diff.reversed.svg"}) {
    EXPECT_TRUE(fs::exists(folder / "out" / file)) << file;
  }
  EXPECT_EQ(read_file(folder / "out/head/cpu.folded"), "main;work 1000000000\n");
  EXPECT_THAT(read_file(folder / "out/base/cpu.svg"), HasSubstr("work (1.00 ms, 100.00%)"));
  EXPECT_THAT(read_file(folder / "out/head/cpu.svg"), HasSubstr("work (2.00 ms, 100.00%)"));
  EXPECT_THAT(read_file(folder / "out/cpu.diff.svg"), HasSubstr("work (1.00 ms → 2.00 ms, +1.00 ms)"));
}

}  // namespace
}  // namespace whyslow
