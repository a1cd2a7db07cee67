#include <csignal>

#include "collectors/formats/formats.h"
#include "profilers/jvm/attach.h"
#include "profilers/jvm/decisions.h"
#include "profilers/jvm/java_command.h"
#include "profilers/select/live_process.h"
#include "profilers/select/profiled_servers.h"
#include "profilers/select/profilers.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "tests/profilers/jvm/profile_sums.h"
#include "tests/support/testing.h"
#include "workflows/measure/harness/harness.h"

namespace whyslow::testing {
namespace {

class Java : public FolderTest {
 protected:
  void SetUp() override {
    if (std::string_view(WHYSLOW_JAVA).empty()) GTEST_SKIP() << "needs JDK 17 or later";
    fs::copy(source_path("tests/profilers/jvm/programs/Subjects.java"), folder.path());
  }

  profilers::Request request_for(const std::string& subject) const {
    profilers::Request request{
        command_in_folder({WHYSLOW_JAVA, "-Xmx64m", "-cp", WHYSLOW_CLASSES, "Subjects", subject}),
        {kProfileKinds.begin(), kProfileKinds.end()}};
    request.command.output = request.command.errors = folder / "log";
    return request;
  }
};

TEST_F(Java, ProfilesAProgramWithoutHarmingItOrRecordingItsEnvironment) {
  profilers::Request request = request_for("mixed");
  request.command.environment["SECRET_TOKEN"] = "hunter2";
  request.keep_folder = folder / "kept";
  const profilers::Recording recording = profilers::record(request);
  EXPECT_EQ(recording.outcome.code, 7);
  EXPECT_EQ(read_file(folder / "log"), "done\n");
  EXPECT_FALSE(contains(read_file(folder / "kept/recording.jfr"), "hunter2"));

  const Captures& captures = recording.captures;
  EXPECT_GT(elapsed_below(captures, "Subjects.descend"), 100e6);
  EXPECT_GT(elapsed_below(captures, "[sleep]"), 290e6);
  EXPECT_LT(elapsed_below(captures, "Subjects.idle"), 100e6) << "once started, the idle thread holds nobody up";
  EXPECT_GT(sum_below(captures.at(ProfileKind::wall).profile, "wall", "Subjects.idle"), 500e6);
  EXPECT_EQ(captures.at(ProfileKind::cpu).quality.cut_stacks, 0);
  EXPECT_FALSE(contains(formats::to_folded(captures.at(ProfileKind::wall).profile), "$$Lambda"));
}

TEST_F(Java, SeesShortWaitsForMonitorsAndForLocks) {
  const Capture capture = profilers::record(request_for("locks")).captures.at(ProfileKind::lock);
  for (const char* method : {"Subjects.underMonitor", "Subjects.underLock"}) {
    EXPECT_GT(sum_below(capture.profile, "wait", method), 20e6) << method;
    EXPECT_GT(sum_below(capture.profile, "held", method), 20e6) << method;
  }
  EXPECT_GT(sum_below(capture.profile, "waits", "Subjects.underLock"), 20);
  EXPECT_THAT(capture.locks, ::testing::Contains(::testing::Field(&LockSummary::type, "monitor")));
  EXPECT_THAT(capture.locks,
              ::testing::Contains(::testing::Field(&LockSummary::name, ::testing::HasSubstr("ReentrantLock"))));
}

TEST_F(Java, ScoresAndProfilesCopiesThatTheSamplerCannotSeeThroughAScript) {
  constexpr double kBytesCopied = 16'000 * 65536.0;
  launch::Command command = request_for("copy").command;
  write_file(folder / "run.sh", "#!/bin/sh\nexec " + shell_line(command.words) + "\n");
  command.words = {"sh", "run.sh"};
  const auto harness = harness::harness_for(command, "");
  const TemporaryFolder scored_scratch, profiled_scratch;
  const harness::ScoredRun scored = harness->score({command, {}, scored_scratch.path()});
  EXPECT_GT(scored.usage.at("gc_count"), 10);
  EXPECT_GT(scored.usage.at("gc_pause"), 0);
  EXPECT_NEAR(scored.usage.at("allocated_bytes") / kBytesCopied, 1, 0.1);

  const Captures captures = harness->profile({command, {}, profiled_scratch.path()}, request_for("")).captures;
  const Profile& allocations = captures.at(ProfileKind::alloc).profile;
  EXPECT_NEAR(sum_below(allocations, "alloc_space", "Copier.copy") / kBytesCopied, 1, 0.15);
  EXPECT_GT(elapsed_below(captures, "Copier.copy") / elapsed_below(captures), 0.3);
  EXPECT_GT(elapsed_below(captures, "[gc]"), 0);
}

TEST_F(Java, DoesNotDrawTheClearingOfArraysInAnInlinedNeighbour) {
  profilers::Request request = request_for("clear");
  request.command.words[1] = "-Xmx400m";  // Or collections would take most of the time.
  request.command = jvm::with_jvm_options(request.command, {"-Xbatch", "-XX:+UseG1GC", "-Xmn300m"});
  const Captures captures = profilers::record(request).captures;
  EXPECT_LT(elapsed_below(captures, "Clearer.mix"), 0.35 * elapsed_below(captures, "Clearer.run"));
}

TEST_F(Java, TellsAnInlinedCallFromOneThatOtherTypesMadeVirtual) {
  const auto decisions_of = [&](const char* subject) {
    profilers::Request request = request_for(subject);
    request.command =
        jvm::with_jvm_options(request.command, {"-Xbatch"});  // Compiles at once, however busy the machine.
    return std::vector{profilers::record(request).decisions};
  };
  EXPECT_THAT(jvm::differing_decisions(decisions_of("many-shapes"), "slow", decisions_of("one-shape"), "fast"),
              ::testing::Contains("JIT: the call from Shapes.total to Shapes$Square.area was not inlined (a virtual "
                                  "call with many targets) in slow (1 of 1), and inlined in fast (1 of 1)."));
}

TEST_F(Java, ShowsWhereAKilledProgramHung) {
  const profilers::Recording recording = profilers::record(request_for("hang"));
  EXPECT_FALSE(recording.outcome.ok());
  EXPECT_GT(elapsed_below(recording.captures, "Subjects.idle"), 0.3e9);
  EXPECT_THAT(recording.captures.at(ProfileKind::wall).quality.notes,
              ::testing::Contains(::testing::HasSubstr("did not end in order")));
}

TEST_F(Java, ProfilesAServerForTheRunOfItsClientOnly) {
  profilers::Request request = request_for("serve");
  request.command.words =
      launch::shell(shell_line(request.command.words) + " & until test -s port; do sleep 0.05; done");
  profilers::ProfiledServers servers(request);
  ASSERT_TRUE(servers.set_up().ok());
  request = request_for("ask");
  request.servers = &servers;
  const profilers::Recording recording = profilers::record(request);
  ASSERT_TRUE(recording.outcome.ok());

  const Captures& captures = recording.captures;
  // The server sleeps for 960 ms in all.
  EXPECT_GT(elapsed_below(captures, "[server java]"), 500e6);
  EXPECT_GT(elapsed_below(captures, "Subjects.underMonitor"), 300e6);
  EXPECT_NEAR(elapsed_below(captures) / recording.timed_ns, 1, 0.01);
  EXPECT_EQ(sum_below(captures.at(ProfileKind::cpu).profile, "cpu", "Subjects.descend"), 0);
  EXPECT_GT(sum_below(captures.at(ProfileKind::lock).profile, "wait", "Subjects.underMonitor"), 300e6);
  EXPECT_NEAR(sum_below(captures.at(ProfileKind::alloc).profile, "alloc_space", "Copier.copy") / (800 << 16), 1, 0.3);
}

TEST_F(Java, ProfilesARunningJvmAndLeavesNoRecordingEvenIfKilled) {
  launch::Process java(request_for("forever").command);
  java.release();
  sh("until test -e ready; do sleep 0.05; done");
  const profilers::Request request{command_in_folder({}), profilers::kinds_for_running(java.pid(), {})};
  const profilers::Recording recording =
      profilers::record_running(java.pid(), request, std::chrono::milliseconds(1500));
  const Captures& captures = recording.captures;
  EXPECT_GE(recording.outcome.elapsed_ns, 1.5e9);
  EXPECT_NEAR(elapsed_below(captures) / recording.outcome.elapsed_ns, 1, 0.3);
  EXPECT_GT(sum_below(captures.at(ProfileKind::cpu).profile, "cpu", "Subjects.descend"), 0);
  EXPECT_EQ(captures.at(ProfileKind::cpu).quality.cut_stacks, 0);
  EXPECT_GT(sum_below(captures.at(ProfileKind::lock).profile, "wait", "Subjects.underMonitor"), 0);
  EXPECT_GT(sum_below(captures.at(ProfileKind::alloc).profile, "alloc_space", "Copier.copy"), 0);

  const jvm::Attachment attachment(java.pid());
  const auto is_recording = [&] { return contains(attachment.run("JFR.check"), "whyslow"); };
  EXPECT_FALSE(is_recording());
  // A shell stands in between, or the keeper would end what whyslow leaves behind.
  launch::Process parent(command_in_folder(
      launch::shell(shell_line({{whyslow_program(), "profile", "--pid", std::to_string(java.pid())}}) +
                    " 2> progress & until grep -qs profiling progress; do sleep 0.05; done; kill -KILL $!")));
  parent.release();
  ASSERT_TRUE(parent.wait().ok());
  for (int tries = 0; tries < 300 && is_recording(); ++tries) sh("sleep 0.1");
  EXPECT_FALSE(is_recording());
  EXPECT_EQ(read_file(folder / "log"), "");
  kill(java.pid(), SIGTERM);  // So that it removes its own files.
  java.wait();
}

TEST_F(Java, DiagnosesAChangeInsideALambda) {
  write_file(folder / "Main.java", R"(public class Main {
  static Runnable task() {
    return () -> {
      java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
    };
  }

  public static void main(String[] args) {
    task().run();
  }
}
)");
  sh("git init -q && git add Main.java && git -c user.name=test -c user.email=test@example.org commit -qm first && "
     "sed -i s/1_000_000/900_000_000/ Main.java");
  const std::string javac = fs::path(WHYSLOW_JAVA).replace_filename("javac");
  const launch::Captured run =
      run_whyslow({"diagnose", "--base", "HEAD", "--build", javac + " -J-XX:TieredStopAtLevel=1 -d out Main.java", "--",
                   WHYSLOW_JAVA, "-XX:TieredStopAtLevel=1", "-cp", "out", "Main"});
  ASSERT_TRUE(run.outcome.ok()) << run.errors;
  EXPECT_THAT(run.output, ::testing::ContainsRegex("% +Main.task +Main.java:4 +confirmed"));
  EXPECT_THAT(run.output, ::testing::HasSubstr("blocked"));
  EXPECT_NE(sh("find whyslow-out -name '*.jfr'"), "");
}

TEST(JavaCommand, FindsTheClassPathAndTheProgramsArguments) {
  const auto java = jvm::parse_java_command(
      {{"taskset", "1", "/jdk/bin/java", "--add-opens", "a/b=c", "-cp", "out:/lib/a.jar", "Main", "-cp", "x"},
       "/side"});
  ASSERT_TRUE(java);
  EXPECT_EQ(java->main_class, "Main");
  EXPECT_EQ(java->first_argument, 8);
  EXPECT_THAT(java->class_path, ::testing::ElementsAre("/side/out", "/lib/a.jar"));
  EXPECT_FALSE(jvm::runs_java({{"./count-words", "java"}}));
  EXPECT_TRUE(jvm::runs_java({launch::shell("java Main | tail -1")}));
}

}  // namespace
}  // namespace whyslow::testing
