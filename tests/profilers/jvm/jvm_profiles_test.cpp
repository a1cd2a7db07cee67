#include "profilers/jvm/jvm_profiles.h"

#include "collectors/profile/jvm_marks.h"
#include "collectors/profile/wait_marks.h"
#include "profilers/jvm/array_clearing.h"
#include "profilers/jvm/gc_log.h"
#include "profilers/jvm/thread_dump.h"
#include "profilers/jvm/thread_lives.h"
#include "support/text.h"
#include "tests/profilers/jvm/profile_sums.h"
#include "tests/support/testing.h"

namespace whyslow::testing {
namespace {

constexpr double kMillisecond = 1e6;
constexpr double kHundredMs = 100 * kMillisecond;
using WaitState = jvm::Wait::State;

// A program of 100 ms, sampled each millisecond. Times are given in milliseconds.
class JvmProfiles : public FolderTest {
 protected:
  JvmProfiles() {
    trace.program = {0, kHundredMs};
    trace.tick_ns = kMillisecond;
    trace.main_thread = add_thread("main");
  }

  std::uint32_t add_thread(const std::string& name) {
    trace.threads.push_back({name, trace.program});
    return trace.threads.size() - 1;
  }
  StackId stack(std::string_view folded) {
    StackId id{};
    for (const std::string_view name : split(folded, ";")) {
      id = trace.stacks.push(id, trace.stacks.intern(Frame{.function = trace.stacks.intern(name), .line = 1}));
    }
    return id;
  }
  void sample(std::uint32_t thread, std::string_view folded, int from, int to, int every = 1) {
    for (int at = from; at < to; at += every)
      trace.threads[thread].in_java.push_back({(at + 0.5) * kMillisecond, stack(folded)});
  }
  void wait(std::uint32_t thread, std::string_view folded, int from, int to, WaitState state,
            std::uint32_t waker = jvm::kNoThread) {
    trace.threads[thread].waits.push_back({{from * kMillisecond, to * kMillisecond}, stack(folded), waker, {}, state});
  }
  Captures build(const jvm::PhaseAt& phase_at = [](double) { return std::string_view(); }) {
    jvm::SourceFinder sources(command_in_folder({}));
    return jvm::profiles_of(std::move(trace), sources, phase_at).captures;
  }

  jvm::Trace trace;
};

TEST_F(JvmProfiles, BlamesTheThreadThatMainWaitsForAndNotABusyBystander) {
  const auto worker = add_thread("worker"), bystander = add_thread("bystander");
  wait(0, "A.main", 0, 100, WaitState::join, worker);
  sample(worker, "A.work", 0, 100);
  sample(bystander, "A.scrub", 0, 100);
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "A.work"), kHundredMs, 1);
  EXPECT_EQ(elapsed_below(captures, "A.scrub"), 0);
  EXPECT_NEAR(sum_below(captures.at(ProfileKind::cpu).profile, "cpu", "A.scrub"), kHundredMs, 1);
  EXPECT_NEAR(sum_below(captures.at(ProfileKind::wall).profile, "wall"), 3 * kHundredMs, 1);
}

TEST_F(JvmProfiles, PassesAnUnknownWakersPartToWhoeverCanMoveButNotToAnIdlePool) {
  const auto worker = add_thread("worker"), idle = add_thread("idle");
  wait(0, "A.main", 0, 80, WaitState::condition);
  sample(0, "A.main", 80, 100);
  sample(worker, "A.work", 0, 50);
  wait(worker, "A.retry", 50, 80, WaitState::sleep);
  wait(worker, "A.take", 80, 100, WaitState::condition);
  wait(idle, "A.timer", 0, 100, WaitState::sleep);
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "A.work"), 50 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.retry"), 30 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures), kHundredMs, 1);
}

TEST_F(JvmProfiles, PassesAnUnknownWakersPartToAWorkerBeforeABusyBackgroundThread) {
  const auto worker = add_thread("worker"), scrubber = add_thread("scrubber");
  wait(0, "A.main", 0, 100, WaitState::condition);
  wait(worker, "A.take", -10, 0, WaitState::condition);
  sample(worker, "A.work", 0, 50);
  wait(worker, "A.retry", 50, 100, WaitState::sleep);
  sample(scrubber, "A.scrub", 0, 100);
  jvm::complete_threads(trace, {{}, {}, {.ended = kHundredMs}}, kMillisecond);
  const Captures captures = build();
  EXPECT_EQ(elapsed_below(captures, "A.scrub"), 0);
  EXPECT_NEAR(elapsed_below(captures, "A.work"), 50 * kMillisecond, 1);
}

TEST_F(JvmProfiles, MarksAnUnknownWakersPartAsGuessedWhileThreadsAreAtDifferentTasks) {
  write_file(folder / "A.java", "class A {}");
  const auto worker = add_thread("worker"), other = add_thread("other");
  wait(0, "A.main", 0, 80, WaitState::condition);
  wait(0, "A.main", 80, 100, WaitState::join, worker);
  sample(worker, "java.lang.Thread.run;A.work", 0, 100);
  sample(other, "java.lang.Thread.run;A.work", 0, 50);
  sample(other, "java.lang.Thread.run;A.scrub", 50, 100);
  const Profile wall = build().at(ProfileKind::wall).profile;
  double guessed = 0;
  for (std::size_t at = 0; at < wall.samples().size(); ++at)
    guessed += wall.label(wall.samples()[at].labels, kWakerLabel).empty() ? 0 : wall.value(at, 1);
  EXPECT_NEAR(guessed, 30 * kMillisecond, kMillisecond);
  EXPECT_NEAR(wall.total(1), kHundredMs, 1);
}

TEST_F(JvmProfiles, NamesNoInlinedMethodForTimeThatMayBeTheClearingOfArrays) {
  const auto inlined = [&](std::string_view method) {
    const Frame frame{.function = trace.stacks.intern(method), .line = 1, .inlined = true};
    return trace.stacks.push(stack("A.main"), trace.stacks.intern(frame));
  };
  for (int at = 0; at < 70; ++at) {
    const std::uint16_t bytecode = at < 5 ? 17 : 22;
    trace.threads[0].in_java.push_back({(at + 0.5) * kMillisecond, inlined("A.mix"), 0, bytecode});
  }
  sample(0, "A.main;A.called", 70, 100);
  trace.threads[0].allocations = {{kMillisecond, 1e9, 1, inlined("A.scratch"), true},
                                  {kMillisecond, 1e8, 1, inlined("java.util.Arrays.copyOf"), true}};
  jvm::doubt_samples_of_clearing(trace);
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "A.mix"), 5 * kMillisecond, 1) << "too short for a gigabyte";
  EXPECT_NEAR(elapsed_below(captures, "A.called"), 30 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, kInlinedCodeFrame), 65 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.main"), kHundredMs, 1);
}

TEST_F(JvmProfiles, CountsAServersTimeOnlyWhileItsClientWaits) {
  trace.client_waits = {{{20 * kMillisecond, 60 * kMillisecond}, 1}};
  sample(0, "A.handle", 0, 100);
  EXPECT_NEAR(elapsed_below(build(), "A.handle"), 40 * kMillisecond, 1);
}

TEST_F(JvmProfiles, SharesPausesByBytesAllocated) {
  trace.pauses = {{60 * kMillisecond, kHundredMs}};
  sample(0, "A.main;A.compute", 0, 60);
  trace.threads[0].allocations = {{kMillisecond, 300, 1, stack("A.main;A.many")},
                                  {kMillisecond, 100, 1, stack("A.main;A.few")}};
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "[gc]"), 40 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.many"), 30 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.compute"), 60 * kMillisecond, 1);
}

TEST_F(JvmProfiles, LeavesMissedSamplesWithTheCallerOfAStubAndInventsNoFrame) {
  sample(0, "A.main;A.sum", 0, 100, 4);
  for (int at = 0; at < 100; at += 10)
    trace.threads[0].at_safepoint.push_back({at * kMillisecond, stack("A.main;A.sum")});
  const auto name = [&](std::string_view text) { return trace.stacks.intern(text); };
  trace.compilations.add_compilation(1, name("A.main"), 4);
  trace.compilations.add_call(name("A.main"), name("A.shift"), {.compilation = 1});
  trace.compilations.add_call(name("A.shift"), name("java.lang.System.arraycopy"), {.compilation = 2});
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "A.sum"), 25 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "[unsampled]"), 75 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.main"), kHundredMs, 1);
  EXPECT_EQ(elapsed_below(captures, "A.shift"), 0);
  EXPECT_NEAR(captures.at(ProfileKind::cpu).quality.lost_samples, 75, 1);
}

TEST_F(JvmProfiles, LeavesSamplesMissedBetweenShortWritesWithTheCallerOfBoth) {
  const Frame native{.function = trace.stacks.intern("java.io.FileOutputStream.writeBytes")};
  const StackId write = trace.stacks.push(stack("A.main;A.flush"), trace.stacks.intern(native));
  sample(0, "A.main;A.smooth", 0, 100, 10);
  for (int at = 1; at < 100; at += 4) trace.threads[0].in_native.push_back({at * kMillisecond, write, kMillisecond});
  for (int at = 0; at < 100; at += 10) trace.threads[0].at_safepoint.push_back({at * kMillisecond, write});
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "A.flush"), 25 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.smooth"), 10 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, "A.main"), kHundredMs, 1);
  EXPECT_NEAR(elapsed_below(captures, "[unsampled]"), 65 * kMillisecond, 1);
}

// 70 ms in reads and 30 ms in Java, with 40 ms of CPU time in all.
TEST_F(JvmProfiles, TellsReadsThatBlockedFromABusyMachineByTheSamplesInJava) {
  const StackId read =
      trace.stacks.push(stack("A.main"), trace.stacks.intern(Frame{trace.stacks.intern("java.io.In.read")}));
  for (int at = 0; at < 70; ++at) trace.threads[0].in_native.push_back({at * kMillisecond, read, kMillisecond});
  trace.threads[0].cpu = {{0, 0}, {kHundredMs, 40 * kMillisecond}};
  const jvm::Trace without_samples = trace;
  const auto cpu_of_reads = [&](int every) {
    trace = without_samples;
    sample(0, "A.main;A.mix", 70, 100, every);
    return sum_below(build().at(ProfileKind::cpu).profile, "cpu", "[kernel]");
  };
  EXPECT_NEAR(cpu_of_reads(1), 10 * kMillisecond, 1) << "Java ran all the time";
  EXPECT_NEAR(cpu_of_reads(3), 28 * kMillisecond, 1) << "Java also waited for a processor";
}

TEST_F(JvmProfiles, CallsShortReadsBlockedOnlyWhereTheRunNeitherRanNorWaitedForAProcessor) {
  const StackId read =
      trace.stacks.push(stack("A.main"), trace.stacks.intern(Frame{trace.stacks.intern("java.io.In.read")}));
  for (int at = 0; at < 100; ++at) trace.threads[0].in_native.push_back({at * kMillisecond, read, kMillisecond});
  trace.threads[0].cpu = {{0, 0}, {kHundredMs, 10 * kMillisecond}};
  const jvm::Trace unfollowed = trace;
  const auto blocked_if_busy_for = [&](double milliseconds) {
    trace = unfollowed;
    trace.busy = {{0, 0}, {kHundredMs, milliseconds * kMillisecond}};
    return elapsed_below(build(), "[file]");
  };
  EXPECT_EQ(elapsed_below(build(), "[file]"), 0);
  EXPECT_NEAR(blocked_if_busy_for(15), 85 * kMillisecond, 1);
  EXPECT_EQ(blocked_if_busy_for(90), 0);
}

TEST_F(JvmProfiles, LeavesTimeWithoutAnyEvidenceUnsampled) {
  EXPECT_NEAR(elapsed_below(build(), "[unsampled]"), kHundredMs, 1);
}

TEST_F(JvmProfiles, LabelsPhases) {
  sample(0, "A.load", 0, 30);
  sample(0, "A.query", 30, 100);
  const Captures captures = build([](double time) { return time < 30 * kMillisecond ? "load" : "query"; });
  const Profile& cpu = captures.at(ProfileKind::cpu).profile;
  ASSERT_EQ(cpu.samples().size(), 2);
  for (const Sample& each : cpu.samples()) {
    EXPECT_EQ(cpu.function(cpu.node(each.stack).frame).substr(2), cpu.label(each.labels, label::phase));
  }
}

TEST_F(JvmProfiles, FindsTheSourceOfNestedAndSecondaryClasses) {
  write_file(folder / "core/src/org/one/Parser.java",
             "\xef\xbb\xbfpackage org.one;\r\nclass Parser {}\r\nfinal class Token{}");
  write_file(folder / "core/src/org/two/Parser.java", "/* package org.one; */\npackage org.two;\nclass Parser {}");
  write_file(folder / "kotlin/Util.kt", "package org.two\nfun help() {}");
  jvm::SourceFinder sources(command_in_folder({}));
  EXPECT_THAT(sources.file_of("org.one.Parser$State.next"), ::testing::EndsWith("org/one/Parser.java"));
  EXPECT_THAT(sources.file_of("org.two.Parser.lambda$next$0"), ::testing::EndsWith("org/two/Parser.java"));
  EXPECT_THAT(sources.file_of("org.one.Token.<init>"), ::testing::EndsWith("org/one/Parser.java"));
  EXPECT_THAT(sources.file_of("org.two.UtilKt.help"), ::testing::EndsWith("Util.kt"));
  EXPECT_EQ(sources.file_of("org.library.Parser.next"), "");
}

TEST_F(JvmProfiles, TakesANativeCallThatUsesNoCpuForAWait) {
  const StackId read =
      trace.stacks.push(stack("A.main"), trace.stacks.intern(Frame{trace.stacks.intern("java.io.In.read")}));
  for (int at = 0; at <= 100; at += 10) {
    trace.threads[0].at_safepoint.push_back({at * kMillisecond, read});
    trace.threads[0].cpu.push_back({at * kMillisecond, std::min(at, 40) * kMillisecond});
  }
  jvm::complete_threads(trace, {{.started = 0}}, kMillisecond);
  EXPECT_NEAR(elapsed_below(build(), "[file]"), 60 * kMillisecond, 1);
}

TEST_F(JvmProfiles, GivesAVirtualThreadsSamplesToACarrierThatHadStartedAndNoneToTheJvmsHelpers) {
  add_thread("early");
  const auto late = add_thread("late"), mounted = add_thread(""), unblocker = add_thread("VirtualThread-unblocker");
  sample(mounted, "V.work", 0, 50);
  sample(unblocker, "java.lang.VirtualThread.unblockVirtualThreads", 0, 100);
  jvm::complete_threads(trace,
                        {{},
                         {.is_of_scheduler = true},
                         {.started = 60 * kMillisecond, .is_of_scheduler = true},
                         {.is_virtual = true},
                         {}},
                        kMillisecond);
  EXPECT_THAT(trace.threads[late].in_java, ::testing::IsEmpty());
  EXPECT_EQ(trace.threads[unblocker].life.length(), 0);
}

TEST_F(JvmProfiles, PlacesTheTimersWaitInTheVirtualThreadThatSleptOrElseSaysThatThePlaceIsUnknown) {
  const auto timer = add_thread("VirtualThread-unparker");
  add_thread("");
  wait(0, "A.main", 0, 100, WaitState::condition);
  wait(timer, "java.util.Queue.take", 0, 60, WaitState::sleep);
  wait(timer, "java.util.Queue.take", 60, 100, WaitState::sleep);
  const std::vector<jvm::VirtualSleep> sleeps{{500 * kMillisecond, 501 * kMillisecond, stack("V.idle")},
                                              {59.9 * kMillisecond, 61 * kMillisecond, stack("V.fetch")}};
  jvm::complete_threads(trace, {{}, {}, {.is_virtual = true, .virtual_sleeps = sleeps}}, kMillisecond);
  const Captures captures = build();
  EXPECT_NEAR(elapsed_below(captures, "V.fetch"), 60 * kMillisecond, 1);
  EXPECT_NEAR(elapsed_below(captures, kVirtualThreadFrame), 40 * kMillisecond, 1);
}

TEST(ThreadDump, GivesACarrierTheStackOfItsVirtualThread) {
  const auto threads = jvm::parse_thread_dump(
      "\"a \"b\" #2\" #1 prio=5 os_prio=0 cpu=1,50ms elapsed=1s tid=0x1 nid=0x2 waiting\n"
      "   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat A.run(A.java:3)\n"
      "\t- waiting to lock <0x3> (a java.lang.Object)\n\n"
      "\"carrier\" #27 [38] daemon prio=5 os_prio=0 cpu=2.00ms elapsed=1s tid=0x4  [0x5]\n   Carrying virtual thread "
      "#40\n"
      "\tat jdk.internal.vm.Continuation.run(java.base@25/Continuation.java:254)\n   Mounted virtual thread #40\n"
      "\tat V.work(V.java:2)\n");
  ASSERT_EQ(threads.size(), 2);
  EXPECT_EQ(threads[0].java_id, 1);
  EXPECT_EQ(threads[0].cpu_ns, 1.5e6);
  EXPECT_EQ(threads[0].waits_on, "java.lang.Object");
  EXPECT_THAT(threads[0].frames, ::testing::ElementsAre("A.run(A.java:3)"));
  EXPECT_THAT(threads[1].frames, ::testing::ElementsAre("V.work(V.java:2)"));
}

TEST(GcLog, CountsCollectionsPausesAndBytes) {
  const jvm::GcTotals totals = jvm::parse_gc_log(
      "Using G1\nVersion: 17.0.15+6 (release)\n"
      "GC(0)   Evacuate Collection Set: 1.0ms\n"
      "GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 1.500ms\n"
      "GC(1) Pause Remark 30M->30M(256M) 0,250ms\nGC(1) Pause Cleanup 31M->31M(256M) 0.250ms\n"
      "GC(1) Concurrent Mark Cycle 9.000ms\n"
      "Heap\n garbage-first heap   total 262144K, used 2048K [0x0, 0x1)\n Metaspace       used 52K, committed 128K\n");
  EXPECT_EQ(totals.jvm_version, "17.0.15+6");
  EXPECT_EQ(totals.collections, 2);
  EXPECT_DOUBLE_EQ(totals.pause_ns, 2e6);
  EXPECT_EQ(totals.allocated_bytes, 22 << 20);
}

}  // namespace
}  // namespace whyslow::testing
