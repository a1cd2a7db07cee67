#include "tests/workflows/measure/comparing.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/measure/verdict_notes.h"

namespace whyslow {
namespace {

SideRuns timed_runs(double nanoseconds, std::set<std::size_t> outputs) {
  return {.elapsed_ns = {nanoseconds},
          .outputs = std::move(outputs),
          .scored_by = std::string(harness::kScoredByProcessTime)};
}

Case after_doubts(Verdict verdict, const SideRuns& base, const SideRuns& head, const Benchmark& benchmark = {}) {
  Case entry{.verdict = verdict};
  doubt_equal_work(entry, base, head, benchmark);
  return entry;
}

TEST(Remarks, AFixedRunningTimeIsNotTakenForNoChange) {
  const auto verdict_for = [](const SideRuns& runs) { return after_doubts(Verdict::unchanged, runs, runs).verdict; };
  EXPECT_EQ(verdict_for(timed_runs(502e6, {1, 2})), Verdict::inconclusive);
  EXPECT_EQ(verdict_for(timed_runs(502e6, {1})), Verdict::unchanged);
  EXPECT_EQ(verdict_for(timed_runs(537e6, {1, 2})), Verdict::unchanged);
}

TEST(Remarks, AFasterHeadWithOtherOutputIsDoubtedUnlessChecked) {
  const SideRuns base = timed_runs(2e8, {1});
  EXPECT_THAT(after_doubts(Verdict::improved, base, timed_runs(1e8, {2})).notes, Contains(HasSubstr("--check")));
  EXPECT_THAT(after_doubts(Verdict::improved, base, timed_runs(1e8, {1})).notes, ElementsAre());
  EXPECT_THAT(after_doubts(Verdict::improved, base, timed_runs(1e8, {2}), {.check = "true"}).notes, ElementsAre());
}

TEST(Remarks, AVerdictThatUnequalIterationsCouldHaveMadeIsWithdrawn) {
  const auto samples = [](double usual) { return std::vector{usual, usual * 1.002, usual * 0.998, usual * 1.001}; };
  const auto verdict_for = [&](double head_time, double head_count) {
    Case entry = stats::judge(samples(100), samples(head_time), Better::lower, {});
    entry.notes.clear();
    refuse_unequal_counts(entry, {.iterations = samples(100)}, {.iterations = samples(head_count)}, 0.02);
    EXPECT_EQ(entry.notes.empty(), entry.verdict != Verdict::inconclusive);
    return entry.verdict;
  };
  EXPECT_EQ(verdict_for(100, 100), Verdict::unchanged);
  EXPECT_EQ(verdict_for(100, 112), Verdict::inconclusive) << "more iterations may hide a gain";
  EXPECT_EQ(verdict_for(120, 140), Verdict::inconclusive) << "each may cost more than the last";
  EXPECT_EQ(verdict_for(120, 70), Verdict::inconclusive) << "fewer share the cost of the first";
  EXPECT_EQ(verdict_for(200, 120), Verdict::regressed);
  EXPECT_EQ(verdict_for(200, 50), Verdict::regressed) << "both filled the same time";
  EXPECT_EQ(verdict_for(50, 200), Verdict::improved);
}

TEST(Remarks, AProcessThatBarelyRunsIsNoted) {
  Case entry{.improvement = 0};
  note_short_process(entry, timed_runs(5e6, {1}), timed_runs(50e6, {1}));
  note_short_process(entry, timed_runs(5e6, {1}), timed_runs(5.9e6, {1}));
  EXPECT_THAT(entry.notes, ElementsAre(HasSubstr("only 5.90 ms")));
}

TEST(Remarks, HoursOfRunsAreNotProposed) {
  const auto note_for = [](Seconds round) {
    Case entry{.base = SideScores(),
               .head = SideScores{.samples = std::vector(10, 1.0)},
               .improvement = 0,
               .interval = {{-0.1, 0.1}},
               .verdict = Verdict::inconclusive};
    note_resolution(entry, {}, round, 448);
    return entry.notes.at(0);
  };
  EXPECT_THAT(note_for(Seconds(2)), HasSubstr("About --budget 9m would settle it"));
  EXPECT_THAT(note_for(Seconds(60)), HasSubstr("needs a quieter machine"));
}

TEST(Remarks, GrownMemoryIsNotedBesideAnUnchangedScore) {
  const auto using_bytes = [](double bytes) {
    return SideRuns{.usage = {{"peak_memory", std::vector(6, bytes)}, {"cpu_time", std::vector(6, 1e9)}}};
  };
  Case entry{.interval = {{0, 0}}, .verdict = Verdict::unchanged};
  note_usage(entry, using_bytes(10e6), using_bytes(30e6), 0.01);
  ASSERT_EQ(entry.memory_changes.size(), 1U);
  EXPECT_EQ(entry.memory_changes[0].metric, "peak_memory");
  EXPECT_EQ(entry.memory_changes[0].head, 30e6);
}

TEST(Remarks, RareSlowRunsOfTheHeadAreNotUnchanged) {
  const auto verdict_with = [](int slow_runs) {
    std::vector<double> head(40, 100);
    std::fill_n(head.begin(), slow_runs, 300);
    Case entry = stats::judge(std::vector<double>(40, 100), head, Better::lower, {});
    doubt_rare_slowdown(entry, 0.02);
    return entry.verdict;
  };
  EXPECT_EQ(verdict_with(1), Verdict::unchanged);
  EXPECT_EQ(verdict_with(2), Verdict::inconclusive);
}

}  // namespace
}  // namespace whyslow
