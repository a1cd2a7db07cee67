#include "support/text.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

constexpr std::string_view kTwoEvents =
    "# captured on: a day in 2025\n"
    "io worker 1 20/21 [001] 5.000100:       1000 cpu-clock:u: \n"
    "\t            1190 (anonymous namespace)::spin+0x20 (/opt/my app (old)/demo)\n"
    "\t            1200 Task::operator()+0x8a (/opt/demo)\n"
    "\n"
    "tmux: server 30/30 [000] 5.000200:          7 cycles: \n"
    "\tffffffff81000010 [unknown] ([kernel.kallsyms])\n"
    "\n"
    "demo 20/20 [000] 5.000300:        500 cpu-clock:u: \n"
    "\t           27000 [unknown] (/usr/lib/libc.so.6)\n"
    "\t            1300 Ljava/Map;.get (/tmp/perf-20.map)\n"
    "\t               0 [unknown] ([unknown])\n";

TEST(PerfScript, KeepsNamesPeriodsAndTheLastSample) {
  const ProfileFile file = parse(kTwoEvents);
  EXPECT_EQ(to_folded(file.profile),
            "demo;[unknown];Ljava/Map:.get;[libc.so.6] 500\n"
            "io worker 1;Task::operator();(anonymous namespace)::spin 1000\n");
  EXPECT_THAT(file.profile.types(), ElementsAre(SampleType{"cpu-clock:u", "nanoseconds"}));
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("left out 1 sample of cycles")));
}

TEST(PerfScript, ChoosesEventAndThread) {
  EXPECT_EQ(as_folded(kTwoEvents, {.sample_type = "cycles"}), "tmux: server;[kernel.kallsyms] 7\n");
  EXPECT_EQ(parse(kTwoEvents, {.sample_type = "cpu-clock", .thread = "worker"}).profile.total(), 1000);
  EXPECT_EQ(parse(kTwoEvents, {.thread = "20"}).profile.total(), 500);
  EXPECT_THAT(refusal(kTwoEvents, {.sample_type = "faults"}), HasSubstr("cpu-clock:u, cycles"));
}

TEST(PerfScript, ReadsTheSameHoweverItWasSaved) {
  const std::string text(kTwoEvents);
  for (const std::string& saved :
       {replace_all(text, "\n", "\r\n"), replace_all(text, "\t", "    "), "A title\n" + text,
        replace_all(text, "\n\n", "\n"), replace_all(text, "\n", "\n\n"), replace_all(text, " 5.", " 5,"),
        std::string(trim(text)), replace_all(text, "Task", "\x1b[31mTask\x1b[0m"),
        replace_all(text, "1200 ", "1200\u00a0")}) {
    EXPECT_EQ(as_folded(saved), as_folded(text)) << saved;
  }
}

TEST(PerfScript, ReadsSamplesWithoutStacks) {
  EXPECT_EQ(
      as_folded("              dd    11   5.1:         10 cycles:      55aa00001190 add+0x2 (/bin/dd)\n"
                "              dd    11   5.2:         20 cycles:      55aa00001190 add+0x2 (/bin/dd)\n"
                "             cc1    12   5.3:         40 cycles:  ffffffff81000010 fault+0x1 ([kernel.kallsyms])\n"),
      "cc1;fault 40\ndd;add 30\n");
}

TEST(PerfScript, ReadsEveryChoiceOfFields) {
  constexpr std::string_view kFrames = "\n\t            1190 leaf (/a)\n\t            1200 main (/a)\n";
  const auto with = [&](const std::string& line) { return as_folded(line + std::string(kFrames)); };
  EXPECT_EQ(with("job 1  3244 cpu-clock: "), "job 1;main;leaf 1\n");
  EXPECT_EQ(with("job  3244     250000 cpu-clock: "), "job;main;leaf 250000\n");
  EXPECT_EQ(with("job  3244 "), "job;main;leaf 1\n");
  EXPECT_EQ(with("job     250000 "), "job;main;leaf 250000\n");
  EXPECT_EQ(with("job  3244 [002]   9.5: "), "job;main;leaf 1\n");
  EXPECT_EQ(with("job  3244 U       9.5: 3 cycles:"), "job;main;leaf 3\n");
  EXPECT_EQ(with("job  3244 [002] K     2025-03-01 06:57:58.549497     9.5: 3 cycles:"), "job;main;leaf 3\n");
  EXPECT_EQ(with("tier 2 U  3244     9.5: 3 cycles:"), "tier 2 U;main;leaf 3\n");
  EXPECT_EQ(with(":-1    -1 [002]   9.5: 3 cycles:"), ":-1;main;leaf 3\n");
  EXPECT_EQ(with("job  3244 [002]   9.5: sched:sched_switch: prev_pid=3 ==> next_prio=120"), "job;main;leaf 1\n");
}

TEST(PerfScript, InstructionsAndRegistersAreNoPartOfAName) {
  const ProfileFile file = parse(
      "job 7 1.1: 1 cycles:      55aa00001190 add+0x2 (/my (old) bin/dd) ilen: 2 insn: 48 ff\n"
      "job 7 1.2: 2 cycles:      55aa00001190 add+0x2 (/bin/dd) \t IPC: 0.50 (10/20)\n"
      "job 7 1.3: 4 cycles:\n\t1190 add (/bin/dd)\n ilen: 2 insn: 48 ff\n"
      "job 7 1.4: 8 cycles:\n\t1190 add (/bin/dd)\n ABI:2    AX:0x0\n");
  EXPECT_EQ(to_folded(file.profile), "job;add 15\n");
  EXPECT_TRUE(file.notes.empty());
}

TEST(PerfScript, ReadsSourceLinesAndPassesOverOtherRecords) {
  const ProfileFile file = parse(
      "job 7 1.0: PERF_RECORD_COMM exec: job:7/7\n"
      "job 7 1.1: 2 cycles:\n\t1190 leaf\n  a.cpp:12 (inlined)\n\t1190 main (/a)\n  a.cpp:40\n");
  EXPECT_TRUE(file.notes.empty());
  const auto frames = file.profile.frames_of(file.profile.samples().at(0).stack);
  ASSERT_EQ(frames.size(), 3);
  EXPECT_EQ(file.profile.frame(frames[2]).line, 12);
  EXPECT_TRUE(file.profile.frame(frames[2]).inlined);
}

TEST(PerfScript, RepeatedCallersStayWithTheirThreadAndLeaf) {
  const auto sample = [](const std::string& thread, const std::string& leaf) {
    return thread + " 7 1.1: 1 cycles:\n\t10 " + leaf + " (/a)\n\t20 f (/a)\n\t30 main (/a)\n\n";
  };
  const ProfileFile file = parse(repeated(sample("one", "x") + sample("one", "y") + sample("two", "x"), 5000) + "?\n");
  EXPECT_EQ(to_folded(file.profile), "one;main;f;x 5000\none;main;f;y 5000\ntwo;main;f;x 5000\n");
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("line 75001")));
}

TEST(PerfScript, FramesUnderADamagedLineJoinNoOtherSample) {
  const ProfileFile file = parse("job 7 1.1: 2 cycles:\n\t10 a (/a)\n\n?????\n\t20 b (/a)\n");
  EXPECT_EQ(to_folded(file.profile), "job;a 2\n");
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("skipped 2 lines")));
}

TEST(PerfScript, OneEventOnSeveralKindsOfCoreAddsUp) {
  for (const auto& [small, big] : {std::pair("cpu_atom/cycles/Pu", "cpu_core/cycles/Pu"),
                                   {"cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/"},
                                   {"armv8_cortex_a55/cycles/Pu", "armv8_cortex_a76/cycles/Pu"}}) {
    const std::string text =
        std::string("app 1 5.000100: 1 ") + small + ": 10 f (/a)\napp 1 5.000200: 20 " + big + ": 10 g (/a)\n";
    EXPECT_EQ(parse(text).profile.types().at(0).name, "cycles:Pu");
    EXPECT_EQ(parse(text).profile.total(), 21);
    EXPECT_EQ(parse(text, {.sample_type = "cycles"}).profile.total(), 21);
    EXPECT_EQ(parse(text, {.sample_type = big}).profile.total(), 20);
  }
}

TEST(PerfScript, AThreadsNameMayHoldColons) {
  for (const std::string name : {"conn 127.0.0.1:", "db 2 main: w", "job 12.5:", "io 1 [2] x:"}) {
    EXPECT_EQ(as_folded(name + "  41  500.000100:       7 cpu-clock: \n\t1234 f+0x1 (/app)\n"), name + ";f 7\n");
  }
  EXPECT_EQ(as_folded("db 2 main: w  41 cycles: \n\t1234 f+0x1 (/app)\n"), "db 2 main: w;f 1\n");
}

TEST(PerfScript, AStackCutAtALineEndIsRefused) {
  const std::string start = "app 1 5.000100: 1 cycles: \n";
  const std::string whole = start + "\t10 leaf (/a)\n\t20 main (/a)\n";
  EXPECT_EQ(as_folded(whole + "\n" + whole), "app;main;leaf 2\n");
  EXPECT_THAT(refusal(whole + "\n" + start + "\t10 leaf (/a)\n"), HasSubstr("cut short"));
  EXPECT_THAT(refusal(whole + "\n" + start), HasSubstr("cut short"));
}

TEST(PerfScript, ACutBetweenSamplesIsSaidWhereTheHeaderGivesTheEnd) {
  const std::string header = "# time of first sample : 5.000100\n# time of last sample : 5.250100\n#\n";
  const auto at = [](const std::string& time) { return "app 1 " + time + ": 1 cycles: \n\t20 main (/a)\n\n"; };
  EXPECT_THAT(parse(header + at("5.000100")).notes, ElementsAre(AllOf(HasSubstr("250 ms before"), HasSubstr("cut"))));
  EXPECT_THAT(parse(header + at("5.250100789") + at("5.000100")).notes, ElementsAre());
  EXPECT_THAT(parse(header + at("0.000000") + at("0.250000")).notes, ElementsAre()) << "--reltime";
}

TEST(PerfScript, AnEndlessStackIsRefusedAtTheLimit) {
  EXPECT_THAT(refusal("app 1 5.000100: 1 cycles: \n" + repeated("\t10 f (/a)\n", 200'000)),
              HasSubstr("line 100002: a stack is deeper"));
}

TEST(PerfScript, SaysWhereItWasCut) {
  EXPECT_THAT(refusal(kTwoEvents.substr(0, kTwoEvents.size() - 8)),
              AllOf(HasSubstr("line 12"), HasSubstr("cut short")));
}

}  // namespace
}  // namespace whyslow::formats
