#include "profilers/select/live_process.h"

#include <csignal>
#include <thread>

#include "profilers/launch/process_tree.h"
#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

using namespace std::chrono_literals;

class RunningProcess : public Recordings {
 protected:
  // The program writes the file `ready` when it has reached its steady state.
  pid_t start(const std::string& source) {
    compile(R"(#include <fcntl.h>
      #include <pthread.h>
      #include <sys/prctl.h>
      #include <sys/wait.h>
      F void ready(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); close(creat("ready", 0600)); }
      )" + spinner +
            source);
    process.emplace(command_in_folder(without_privileges({"./program"}))).release();
    wait_until([&] { return fs::exists(folder / "ready"); });
    return process->pid();
  }

  static std::vector<std::string> without_privileges(std::vector<std::string> words) {
    if (geteuid() == 0) words.insert(words.begin(), {"setpriv", "--bounding-set=-all", "--inh-caps=-all"});
    return words;
  }

  template <typename Condition>
  static void wait_until(Condition holds) {
    for (int tries = 0; tries < 12'000 && !holds(); ++tries) std::this_thread::sleep_for(5ms);
    ASSERT_TRUE(holds());
  }

  launch::Process start_profiling(pid_t pid, const std::string& backend = "auto") {
    launch::Command command = command_in_folder(without_privileges(
        {testing::whyslow_program(), "profile", "--pid", std::to_string(pid), "--backend", backend}));
    command.output = command.errors = folder / "log";
    launch::Process whyslow(command);
    whyslow.release();
    wait_until([&] { return contains(read_file(folder / "log"), "profiling process"); });
    return whyslow;
  }

  static void let_it_use(pid_t pid, double cpu_ns) {
    launch::TreeMeter meter(pid);
    wait_until([&] { return meter.read().user_ns > cpu_ns; });
  }

  std::optional<launch::Process> process;
  const std::string busy =
      "F void forever(void) { for (;;) work(clock() + 100000); } int main(void) { ready(); forever(); }";
};

TEST_F(RunningProcess, OldAndNewThreadsAndChildrenAreProfiledFromNowOn) {
  const pid_t pid = start(R"(
    F void past(void) { work(200000); asm(""); }
    F void* old_thread(void* x) { for (;;) work(clock() + 100000); }
    F void* new_thread(void* x) { for (volatile int i = 0; i < 90000000; i++); return x; }
    F void child(void) { for (;;) work(clock() + 100000); }
    F void* napper(void* x) { for (;;) pause(); }
    int main(void) {
      pthread_t thread;
      past();
      if (fork() == 0) child();
      pthread_create(&thread, 0, old_thread, 0); pthread_create(&thread, 0, napper, 0);
      for (ready();; pthread_join(thread, 0)) pthread_create(&thread, 0, new_thread, 0);
    })");
  for (const Backend backend : {Backend::automatic, Backend::timer}) {
    const Request request{.kinds = {kProfileKinds.begin(), kProfileKinds.end()}, .backend = backend};
    const Recording recording = record_running(pid, request, 1s);
    const Profile& cpu = recording.captures.at(ProfileKind::cpu).profile;
    const launch::Usage& usage = recording.outcome.usage;
    EXPECT_NEAR(cpu.total() / (usage.user_ns + usage.system_ns), 1, 0.15);
    EXPECT_EQ(total_under(cpu, sample_type::cpu, "past"), 0);
    for (const char* function : {"old_thread", "new_thread", "child"})
      EXPECT_GT(share_under(cpu, sample_type::cpu, function), backend == Backend::timer ? 0.02 : 0.1) << function;
    const Profile& wall = recording.captures.at(ProfileKind::wall).profile;
    EXPECT_NEAR(total_under(wall, sample_type::wall, "napper", "[sleep]") / recording.outcome.elapsed_ns, 1, 0.2);
    EXPECT_THAT(recording.captures.at(ProfileKind::alloc).quality.unavailable, HasSubstr("started by whyslow"));
  }
}

TEST_F(RunningProcess, AThreadThatWaitsForACpuAfterASleepIsNotSampledThere) {
  const pid_t pid = start(R"(#include <sched.h>
    F void* rival(void* x) { for (;;); }
    F void nap(void) { usleep(5000); asm(""); }
    int main(void) {
      cpu_set_t one = {0}; CPU_SET(sched_getcpu(), &one); sched_setaffinity(0, sizeof one, &one);
      pthread_t thread; pthread_create(&thread, 0, rival, 0);
      sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});  // It does not preempt when it wakes.
      for (ready();; nap()) work(clock() + 1000);
    })");
  const Recording recording = record_running(pid, {.kinds = {ProfileKind::cpu}, .backend = Backend::timer}, 1s);
  EXPECT_LT(share_under(recording.captures.at(ProfileKind::cpu).profile, sample_type::cpu, "nap"), 0.03);
}

TEST_F(RunningProcess, ProfilingEndsWithTheProcessOrAtCtrlC) {
  const pid_t pid = start(busy);
  for (const bool ends_process : {false, true}) {
    launch::Process whyslow = start_profiling(pid);
    let_it_use(pid, 100e6);
    ends_process ? kill(pid, SIGKILL) : kill(whyslow.pid(), SIGINT);
    const launch::Outcome ended = whyslow.wait();
    EXPECT_TRUE(ended.ok() || !ends_process) << read_file(folder / "log");
    EXPECT_THAT(read_file(folder / "whyslow-out/cpu.folded"), HasSubstr("main;forever;work"));
    EXPECT_EQ(process->wait_for(ends_process ? 60s : 0s).has_value(), ends_process);
    remove_tree(folder / "whyslow-out");
  }
}

TEST_F(RunningProcess, ItRunsOnUntracedWhenWhyslowIsKilled) {
  const pid_t pid = start(busy);
  for (const char* backend : {"auto", "timer"}) {
    launch::Process whyslow = start_profiling(pid, backend);
    let_it_use(pid, 30e6);
    kill(whyslow.pid(), SIGKILL);
    whyslow.wait();
    EXPECT_THAT(launch::status_of(pid, "TracerPid"), ::testing::ElementsAre("0"));
    let_it_use(pid, 30e6);
  }
}

TEST_F(RunningProcess, ARefusalSaysWhatWouldAllowIt) {
  const pid_t pid = start("int main(void) { prctl(PR_SET_DUMPABLE, 0); ready(); pause(); }");
  const auto ran = launch::capture(
      command_in_folder(without_privileges({testing::whyslow_program(), "profile", "--pid", std::to_string(pid)})));
  EXPECT_EQ(ran.outcome.code, 2);
  EXPECT_THAT(ran.errors, HasSubstr("with sudo"));

  process.reset();
  EXPECT_THAT(run_whyslow({"profile", "--pid", std::to_string(pid)}).errors, HasSubstr("there is no process"));
  EXPECT_THAT(run_whyslow({"profile", "--pid", std::to_string(pid), "--", "true"}).errors,
              HasSubstr("no use for a command"));
  EXPECT_THAT(run_whyslow({"profile", "--duration", "1s", "--", "true"}).errors, HasSubstr("goes with --pid"));
}

}  // namespace
}  // namespace whyslow::profilers
