#include <algorithm>

#include "tests/workflows/measure/comparing.h"
#include "workflows/measure/measure.h"

namespace whyslow {
namespace {

class GoogleBenchmarkCases : public Comparing {
 protected:
  void compare_fixture(const std::string& flags, const std::vector<std::string>& options) {
    const std::string program = built_program("gbench_fixture") + " " + flags;
    compare(program, "SLOW=1 " + program, options);
  }
};

TEST_F(GoogleBenchmarkCases, AreListedAndRunOneAtATime) {
  compare_fixture("--benchmark_min_time=0.005", {"--runs", "4", "--filter", "spin|fails|new|loading"});
  EXPECT_EQ(status, 3) << ran.errors;
  EXPECT_EQ(std::ranges::count(result.cases, false, &Case::secondary), 3);
  const Case& spin = named("BM_spin<f(int*)[2]{}>/8/real_time");
  EXPECT_GT(spin.head->median, 4 * spin.base->median);
  EXPECT_LT(spin.base->usage.at("cpu_time"), spin.head->usage.at("cpu_time"));  // A neighbour can swamp real time.
  EXPECT_EQ(named("BM_fails").head->status, Status::incorrect);
  EXPECT_THAT(named("BM_fails").head->detail, HasSubstr("wrong checksum"));
  EXPECT_EQ(named("BM_new").base->status, Status::missing);
}

TEST_F(GoogleBenchmarkCases, DoEqualWorkOnBothSides) {
  for (const char* name : {"counted", "threaded"}) {
    compare_fixture("", {"--runs", "5", "--filter", name});
    // Left to itself, the base would make twice as many iterations.
    EXPECT_NEAR(named("count").base->median / named("count").head->median, 1, 0.6) << name;
  }
}

TEST_F(GoogleBenchmarkCases, OfOneNameAreToldApart) {
  compare_fixture("--benchmark_min_time=0.005", {"--runs", "1", "--filter", "twin"});
  EXPECT_GT(named("BM_twin").head->median, 4 * named("BM_twin").base->median);
  EXPECT_GT(named("BM_twin #2").base->median, named("BM_twin").head->median);
}

TEST_F(GoogleBenchmarkCases, KeepTheUsersFlags) {
  compare_fixture(
      "--benchmark_min_time=0.002 --benchmark_filter=spin --benchmark_repetitions=3 "
      "--benchmark_report_aggregates_only=true --benchmark_format=json",
      {"--runs", "2"});
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_EQ(std::ranges::count(result.cases, false, &Case::secondary), 1);
  EXPECT_EQ(entry().head->samples.size(), 2U);
}

TEST_F(GoogleBenchmarkCases, KeepTheirOwnScoresWhereTheProgramOverridesTheFilter) {
  compare_fixture("--benchmark_min_time=0.002 --own-filter", {"--runs", "2", "--filter", "fails"});
  EXPECT_EQ(named("BM_fails").base->samples.size(), 2U);
  EXPECT_EQ(named("BM_fails").head->status, Status::incorrect);
  EXPECT_EQ(result.cases.size(), 1U);
}

TEST_F(GoogleBenchmarkCases, ThatCannotBeListedStopTheRunAtOnce) {
  for (const auto& [variable, message] :
       {std::pair{"REFUSE=1 ", "usage: bench PATTERN"}, {"DEAF=1 ", "does not pass its arguments"}}) {
    compare(built_program("gbench_fixture"), variable + built_program("gbench_fixture"));
    EXPECT_EQ(status, 3);
    EXPECT_THAT(ran.errors,
                ::testing::AllOf(HasSubstr(message), HasSubstr("--harness program"), Not(HasSubstr("warming"))));
    EXPECT_THAT(result.error, HasSubstr("does not list its cases"));
  }
}

TEST_F(GoogleBenchmarkCases, AreNamedWhenTheFilterMatchesNone) {
  compare_fixture("", {"--filter", "nothing"});
  EXPECT_EQ(status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("BM_fixture"));
}

using FurtherBatch = testing::FolderTest;

TEST_F(FurtherBatch, GoesOnInTheOrderOfRuns) {
  const Settings settings{.benchmarks = {{.command = {"true"}, .runs = 4}}};
  const auto workloads = plan_workloads(settings, {{"base"}, {"head"}}, folder.path());
  const auto order_from = [&](int round) {
    return measure(workloads, {.first_round = round, .quiet = true}).cases.at(0).base->order;
  };
  EXPECT_THAT(order_from(0), ::testing::ElementsAre(0, 3, 5, 6));
  EXPECT_THAT(order_from(8), ::testing::ElementsAre(1, 2, 4, 7));
}

class ProfiledPart : public testing::FolderTest {
 protected:
  void profile(const std::string& program, const std::string& filter) {
    const Settings settings{.benchmarks = {{.command = {built_program(program)}}}, .filter = filter};
    const auto workloads = plan_workloads(settings, {{"head"}}, folder.path());
    run = workloads.at(0).runners.at(0)->profile({.kinds = {ProfileKind::cpu}});
  }

  // Of the whole profile, or of one phase.
  double share_of(std::string_view function, std::string_view phase = {}) const {
    const Profile& cpu = run.captures.at(ProfileKind::cpu).profile;
    double inside = 0;
    double total = 0;
    for (std::size_t number = 0; number < cpu.samples().size(); ++number) {
      const Sample& sample = cpu.samples()[number];
      if (!phase.empty() && cpu.label(sample.labels, label::phase) != phase) continue;
      total += cpu.value(number, 0);
      const auto is_wanted = [&](FrameId frame) { return cpu.function(frame) == function; };
      if (std::ranges::any_of(cpu.frames_of(sample.stack), is_wanted)) inside += cpu.value(number, 0);
    }
    return inside / total;
  }

  harness::ProfiledRun run;
};

TEST_F(ProfiledPart, OfGoogleBenchmarkIsTheTimedLoop) {
  profile("gbench_fixture", "BM_fixture");
  EXPECT_THAT(run.captures.at(ProfileKind::cpu).quality.notes, Not(Contains(HasSubstr("not seen"))));
  EXPECT_GT(share_of("timed_work"), 0.8);
  EXPECT_LT(share_of("make_fixture"), 0.1);
  EXPECT_GE(run.elapsed_ns / run.operations, 1e6);
  EXPECT_GT(run.operations, 20);
}

TEST_F(ProfiledPart, OfAMarkedProgramIsItsRegionInPhases) {
  profile("marked_fixture", "");
  EXPECT_EQ(run.operations, 40);
  EXPECT_LT(share_of("load_fixture"), 0.1);
  EXPECT_GT(share_of("parse_input", "parse"), 0.7);
  EXPECT_GT(share_of("emit_output", "emit"), 0.7);
  EXPECT_FALSE(run.phase_ns.contains("load"));
}

}  // namespace
}  // namespace whyslow
