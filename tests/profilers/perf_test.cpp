#include <thread>

#include "profilers/cpu/perf_events.h"
#include "profilers/launch/counters.h"
#include "support/failure.h"
#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

TEST_F(Recordings, UnknownEventIsRefusedByName) {
  EXPECT_THAT([&] { capture(ProfileKind::cpu, "true", {.event = "no-such-event"}); },
              ::testing::ThrowsMessage<Failure>(HasSubstr("no-such-event")));
}

TEST_F(Recordings, TimeIsSampledWhereLibpfmKnowsNoEvent) {
  compile(spinner + "int main(void) { work(100000); }");
  EXPECT_THAT(sh("LIBPFM_DISABLED_PMUS=perf " + shell_line({{testing::whyslow_program()}}) + " profile -- ./program"),
              HasSubstr(" work "));
}

TEST(PerfEvents, OnlyListedCpusCount) {
  EXPECT_THAT(parse_cpu_list("0-2,8,10-11\n"), ::testing::ElementsAre(0, 1, 2, 8, 10, 11));
  EXPECT_EQ(online_cpus().size(), sysconf(_SC_NPROCESSORS_ONLN));
}

class PerfRecordings : public Recordings {
 protected:
  void SetUp() override {
    perf_event_attr probe{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
    probe.exclude_kernel = probe.exclude_hv = 1;
    if (!launch::open_perf_event(probe, 0, -1)) GTEST_SKIP() << "perf_event is refused";
  }
};

TEST_F(PerfRecordings, WorkWhereverUserModeMayBeSampled) {
  compile(spinner + "int main(void) { work(200000); }");
  const Capture cpu = capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::perf});
  EXPECT_EQ(cpu.quality.backend, "perf");
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "work"), 0.7);
}

TEST_F(PerfRecordings, AnEventOfTheKernelIsCountedOrRefused) {
  compile("int main(void) { for (int i = 0; i < 50; i++) usleep(1000); }");
  std::vector<std::string> words{testing::whyslow_program(), "profile", "--kind=cpu", "--event=context-switches",
                                 "./program"};
  if (geteuid() == 0) words.insert(words.begin(), {"setpriv", "--bounding-set=-all", "--inh-caps=-all"});
  const launch::Captured ran = launch::capture(command_in_folder(words));
  if (std::stoi(read_file("/proc/sys/kernel/perf_event_paranoid")) > 1) {
    EXPECT_EQ(ran.outcome.code, 2);
    EXPECT_THAT(ran.errors, HasSubstr("perf_event_paranoid=1"));
  } else {
    EXPECT_THAT(read_file(folder / "whyslow-out/cpu.folded"), HasSubstr("usleep"));
  }
}

TEST_F(PerfRecordings, EventsOfAShortRunSumToTheirCount) {
  compile(R"(#include <sys/mman.h>
    #define TOUCH(name, pages) F void name(void) { \
      char* area = mmap(0, pages << 12, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
      madvise(area, pages << 12, MADV_NOHUGEPAGE); \
      for (int page = 0; page < pages; page++) area[page << 12] = 1; }
    TOUCH(first, 1500) TOUCH(second, 500)
    int main(void) { first(); second(); })");
  const Profile profile =
      record({.command = command_in_folder({"./program"}), .kinds = {ProfileKind::cpu}, .event = "page-faults"})
          .captures.at(ProfileKind::cpu)
          .profile;
  EXPECT_THAT(profile.total(), ::testing::AllOf(::testing::Gt(2000), ::testing::Lt(2300)));  // Some are the loader's.
  EXPECT_NEAR(total_under(profile, profile.types()[0], "first"), 1500, 350);
  EXPECT_NEAR(total_under(profile, profile.types()[0], "second"), 500, 350);
}

TEST_F(PerfRecordings, ACreatorOfBriefThreadsIsSampled) {
  compile(R"(#include <pthread.h>
    #include <sched.h>
    #include <time.h>
    static long used(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000000 + t.tv_nsec / 1000; }
    F void* brief(void* x) { return x; }
    F void prepare(void) { for (long end = used() + 300; used() < end;) for (volatile int i = 0; i < 20000; i++); }
    int main(void) {
      cpu_set_t one = {0}; CPU_SET(sched_getcpu(), &one); sched_setaffinity(0, sizeof one, &one);
      for (int i = 0; i < 600; i++) { pthread_t thread; prepare(); pthread_create(&thread, 0, brief, 0); pthread_join(thread, 0); }
    })");
  const Capture cpu = capture(ProfileKind::cpu, "./program; true", {.backend = Backend::perf});
  EXPECT_GT(total_under(cpu.profile, sample_type::cpu, "prepare"), 0.5 * 600 * 300e3);
}

TEST_F(PerfRecordings, AProcessWhoseStartWasLostIsStillNamed) {
  compile(R"(#include <fcntl.h>
    #include <sched.h>
    #include <sys/prctl.h>
    #include <sys/wait.h>
    )" + spinner +
          R"(
    F void late_work(void) { work(clock() + 200000); }
    int main(void) {
      cpu_set_t one = {0}; CPU_SET(sched_getcpu(), &one); sched_setaffinity(0, sizeof one, &one);
      while (access("stalled", F_OK) != 0) work(clock() + 1000);
      work(clock() + 150000);
      for (int i = 0; i < 5000; i++) prctl(PR_SET_NAME, "fills the ring");
      if (fork() != 0) return wait(0) < 0;
      creat("forked", 0600);
      late_work();
    })");
  const auto stall_once = [&](std::uint64_t) {
    if (!fs::exists(folder / "stalled")) write_file(folder / "stalled", "");
    for (int tries = 0; tries < 6000 && !fs::exists(folder / "forked"); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return std::string_view();
  };
  const Capture cpu = capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::perf, .phase_at = stall_once});
  EXPECT_GT(cpu.quality.lost_samples, 0U);
  EXPECT_GT(total_under(cpu.profile, sample_type::cpu, "late_work"), 100e6);
}

}  // namespace
}  // namespace whyslow::profilers
