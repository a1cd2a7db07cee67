#include <fcntl.h>

#include "collectors/unwind/address_book.h"
#include "profilers/recording/agent_ring.h"
#include "profilers/recording/modules.h"
#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

TEST_F(Recordings, LockHasItsNameItsWaiterAndItsHolder) {
  compile(R"(#include <pthread.h>
    pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
    F void* waiter(void* x) { pthread_mutex_lock(&journal_lock); pthread_mutex_unlock(&journal_lock); return x; }
    F int holder(pthread_t* other) {
      pthread_mutex_lock(&journal_lock);
      pthread_create(other, 0, waiter, 0);
      while (__atomic_load_n(&journal_lock.__data.__lock, __ATOMIC_RELAXED) != 2) usleep(1000);
      usleep(50000);
      return pthread_mutex_unlock(&journal_lock) + 1;
    }
    int main(void) { pthread_t other; holder(&other); pthread_join(other, 0); })");
  const Capture locks = capture(ProfileKind::lock);
  ASSERT_EQ(locks.locks.size(), 1U);
  EXPECT_THAT(locks.locks[0],
              ::testing::FieldsAre("journal_lock", "mutex", 1, ::testing::Ge(50e6), locks.profile.total()));
  EXPECT_EQ(share_under(locks.profile, sample_type::lock_wait, "waiter"), 1);
  EXPECT_EQ(share_under(locks.profile, sample_type::lock_held, "holder"), 1);
}

TEST_F(Recordings, RetakingAMutexAfterASignalIsAWaitOnlyWhileTheSignallerHoldsIt) {
  compile(R"(#include <pthread.h>
    pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
    volatile int sleeps;
    F void* consumer(void* x) { for (pthread_mutex_lock(&queue_lock);; pthread_cond_wait(&filled, &queue_lock)) sleeps++; }
    F void await(int count) { while (sleeps < count || __atomic_load_n(&queue_lock.__data.__lock, __ATOMIC_RELAXED)) usleep(1000); }
    F int hoarder(void) { pthread_mutex_lock(&queue_lock); pthread_cond_signal(&filled); usleep(100000); return pthread_mutex_unlock(&queue_lock) + 1; }
    F int polite(void) { pthread_cond_signal(&filled); await(3); usleep(100000); pthread_mutex_lock(&queue_lock); return pthread_mutex_unlock(&queue_lock) + 1; }
    int main(void) { pthread_t other; pthread_create(&other, 0, consumer, 0); await(1); hoarder(); await(2); polite(); })");
  const Profile locks = capture(ProfileKind::lock).profile;
  EXPECT_GE(total_under(locks, sample_type::lock_wait, "consumer"), 100e6);
  EXPECT_EQ(share_under(locks, sample_type::lock_held, "hoarder"), 1);
}

TEST_F(Recordings, ElapsedTimeSumsToTheRunAndSkipsIdleThreads) {
  compile("#include <pthread.h>\n" + spinner + R"(
    F void* idle(void* x) { pthread_setname_np(pthread_self(), "spare"); pause(); return x; }
    F void* busy(void* x) { work(200000); return x; }
    int main(void) { pthread_t a, b; pthread_create(&a, 0, idle, 0); pthread_create(&b, 0, busy, 0); pthread_join(b, 0); })");
  const Capture wall = capture(ProfileKind::wall);
  EXPECT_NEAR(wall.profile.total(1), outcome.elapsed_ns, 0.1 * outcome.elapsed_ns);
  EXPECT_GT(share_under(wall.profile, sample_type::elapsed, "busy"), 0.8);
  EXPECT_NEAR(share_under(wall.profile, sample_type::wall, "idle"), 0.33, 0.1);
  EXPECT_THAT(wall.timeline, ::testing::Contains(::testing::Field(&ThreadTimeline::name, "spare")));
}

TEST_F(Recordings, ConditionVariableOfNewerGlibcIsNotALock) {
  compile(R"(#include <linux/futex.h>
    #include <pthread.h>
    #include <sys/syscall.h>
    int main(void) {
      static pthread_cond_t condition;
      pthread_cond_signal(&condition);
      int* signals = (int*)&condition + 8;
      struct timespec until; clock_gettime(CLOCK_MONOTONIC, &until);
      until.tv_sec += (until.tv_nsec + 300000000) / 1000000000; until.tv_nsec = (until.tv_nsec + 300000000) % 1000000000;
      syscall(SYS_futex, signals, FUTEX_WAIT_BITSET_PRIVATE, *signals = 2, &until, 0, FUTEX_BITSET_MATCH_ANY);
    })");
  const Profile wall = capture(ProfileKind::wall).profile;
  EXPECT_GT(total_under(wall, sample_type::wall, "[condition]"), 100e6);
  EXPECT_EQ(total_under(wall, sample_type::wall, "[lock]"), 0);
}

TEST_F(Recordings, JoinOfNewerGlibcIsNotALock) {
  compile("#include <linux/futex.h>\n#include <pthread.h>\n#include <sys/syscall.h>\n" + spinner + R"(
    long* volatile state;
    F void* bystander(void* x) { for (;;) work(clock() + 1000); }
    F void* sleeper(void* x) {
      pthread_key_t key; pthread_key_create(&key, 0); pthread_setspecific(key, (void*)0x5eed);
      long* word = (long*)pthread_self();
      while (*word != 0x5eed) word++;
      *word = 2, state = word;
      usleep(300000);
      exit(0);
    }
    int main(void) {
      pthread_t thread; pthread_create(&thread, 0, sleeper, 0); pthread_create(&thread, 0, bystander, 0);
      while (state == 0) usleep(100);
      syscall(SYS_futex, state, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 2, 0, 0, FUTEX_BITSET_MATCH_ANY);
    })");
  const Profile wall = capture(ProfileKind::wall).profile;
  EXPECT_GT(total_under(wall, sample_type::wall, "[join]"), 200e6);
  EXPECT_GT(total_under(wall, sample_type::elapsed, "sleeper"), 200e6);
}

TEST_F(Recordings, DeepCallersThatChangeQuicklyAreNotMistakenForEachOther) {
  compile(
      "#include <time.h>\n"
      R"(
    F void first_leaf(void) { for (volatile int i = 0; i < 400000; i++); }
    F void second_leaf(void) { for (volatile int i = 0; i < 400000; i++); }
    F int descend(int depth, void (*leaf)(void)) {
      volatile char frame[4096];
      frame[0] = 1;
      depth > 0 ? descend(depth - 1, leaf) : leaf();
      return frame[0];
    }
    F int first_route(void) { return descend(80, first_leaf) + 1; }
    F int second_route(void) { return descend(80, second_leaf) + 1; }
    int main(void) { while (clock() < 500000) for (int i = 0; i < 20; i++) first_route(), second_route(); })");
  const Profile cpu = capture(ProfileKind::cpu).profile;
  EXPECT_GT(share_under(cpu, sample_type::cpu, "_leaf"), 0.7);
  EXPECT_LT(total_under(cpu, sample_type::cpu, "first_route", "second_leaf") +
                total_under(cpu, sample_type::cpu, "second_route", "first_leaf"),
            0.15 * cpu.total());
}

TEST_F(Recordings, LibraryLoadedAfterTheMainThreadEndedIsNamed) {
  compile(spinner, "-shared -fPIC -o late.so");
  compile(R"(#include <dlfcn.h>
    #include <pthread.h>
    #include <signal.h>
    F void* heir(void* first) {
      pthread_join((pthread_t)first, 0);
      ((void (*)(long))dlsym(dlopen("./late.so", RTLD_NOW), "work"))(200000);
      raise(SIGKILL);
    }
    int main(void) { pthread_t other; pthread_create(&other, 0, heir, (void*)pthread_self()); pthread_exit(0); })");
  const Capture cpu = capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer});
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "work"), 0.6);
}

TEST_F(Recordings, ProgramOfMuslIsUnharmed) {
  if (sh("command -v musl-gcc || true").empty()) GTEST_SKIP() << "musl-gcc is not installed";
  sh("echo 'int main(void) { return 7; }' | musl-gcc -xc - -o program");
  const Recording recording = record({.command = command_in_folder({"./program"}), .kinds = {ProfileKind::alloc}});
  EXPECT_EQ(recording.outcome.code, 7);
  EXPECT_THAT(recording.captures.at(ProfileKind::alloc).quality.unavailable, HasSubstr("GNU C library"));
}

TEST_F(Recordings, ChildOfMuslIsUnharmedWhoeverStartsIt) {
  if (sh("command -v musl-gcc || true").empty()) GTEST_SKIP() << "musl-gcc is not installed";
  sh(R"(echo 'int main(void) { return getchar() == 0x78 && malloc(9) ? 7 : 1; }' | musl-gcc -include stdio.h -include stdlib.h -xc - -o child)");
  compile(R"(int main(void) { return execl("./child", "child", (char*)0); })", "-static");
  for (const ProfileKind kind : {ProfileKind::cpu, ProfileKind::alloc}) {
    for (const std::string parent : {"./child", "./program"}) {
      capture(kind, "echo x | " + parent + " 2> errors");
      EXPECT_EQ(outcome.code, 7);
      EXPECT_EQ(read_file(folder / "errors"), "");
    }
  }
}

TEST_F(Recordings, NamesThatKeepMuslOutChangeNothingForGlibc) {
  compile(R"(#include <dlfcn.h>
    #include <stdio.h>
    int main(void) { return fileno(*(FILE**)dlsym(RTLD_NEXT, "stdin")) + (getchar() == 'x' ? 7 : 1); })");
  capture(ProfileKind::cpu, "echo x | ./program");
  EXPECT_EQ(outcome.code, 7);
}

TEST_F(Recordings, LeakSanitizerCanStillTraceItsProgram) {
  compile(R"(#include <sanitizer/lsan_interface.h>
    int main(void) { for (int i = 0; i < 60; i++) __lsan_do_recoverable_leak_check(); })",
          "-fsanitize=address");
  capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer});
  EXPECT_TRUE(outcome.ok());
}

TEST_F(Recordings, ExecveatWithoutEnvironmentIsFollowed) {
  compile(R"(#include <fcntl.h>
    F void second_life(void) { free(malloc(9 << 20)); }
    int main(int count, char** words) {
      if (count == 1) execveat(AT_FDCWD, words[0], (char*[]){words[0], "again", 0}, (char*[]){0}, 0);
      second_life();
    })");
  EXPECT_NEAR(total_under(capture(ProfileKind::alloc).profile, sample_type::alloc_bytes, "second_life"), 9 << 20, 1);
}

TEST_F(Recordings, MissingDebugInformationIsSaid) {
  compile("int main(void) { free(malloc(1 << 20)); }", "-gsplit-dwarf && rm *.dwo");
  EXPECT_THAT(capture(ProfileKind::alloc).quality.notes,
              ::testing::Contains(HasSubstr("program is shown without inlined calls: program.dwo is missing")));
}

TEST_F(Recordings, ThreadsThatEndAtATickLoseNoRecord) {
  compile(R"(#include <pthread.h>
    F void* brief(void* x) { return x; }
    int main(void) { for (int i = 0; i < 3000; i++) { pthread_t t; pthread_create(&t, 0, brief, 0); pthread_join(t, 0); } })");
  EXPECT_EQ(capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer}).quality.lost_samples, 0U);
}

TEST_F(Recordings, SamplesThatAreFarApartAreSaidToBe) {
  compile("#include <signal.h>\n#include <sys/syscall.h>\n" + spinner + R"(
    int main(void) {
      long all = -1;
      syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, 0, sizeof all);
      work(250000);
      syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, 0, sizeof all);
    })");
  EXPECT_THAT(capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer}).quality.notes,
              ::testing::Contains(HasSubstr("far apart")));
}

TEST_F(Recordings, CodeSegmentsThatShareAPageOfTheFileAreToldApart) {
  if (sh("command -v mold || true").empty()) GTEST_SKIP() << "mold is not installed";
  compile(spinner + R"(
    __attribute__((section("far"))) F void far_caller(void) { work(150000); asm(""); }
    int main(void) { far_caller(); })",
          "-fuse-ld=mold -Wl,--section-start=far=0x900f00");
  const Profile profile = capture(ProfileKind::cpu).profile;
  EXPECT_GT(total_under(profile, sample_type::cpu, "work", "main"), 0.7 * profile.total());
}

TEST_F(Recordings, OverlaysHighInodeBitsDoNotHideAFile) {
  compile("int main(void) {}");
  const std::string path = folder / "program";
  const std::uint64_t inode = std::stoull(sh("stat -c %i program"));
  for (const auto& [mapped, is_opened] : {std::pair(inode ^ 1ULL << 63, true), std::pair(inode + 1ULL, false)}) {
    Modules modules;
    unwind::AddressSpace space;
    modules.add(space, getpid(), {.start = 0x1000, .end = 0x2000, .inode = mapped, .path = path});
    EXPECT_EQ(modules.files().contains(path), is_opened);
  }
}

TEST_F(Recordings, TimeoutKeepsTheSamples) {
  compile(spinner + "int main(void) { work(1L << 40); return 1; }");
  const Capture cpu =
      capture(ProfileKind::cpu, "exec ./program", {.command = {.timeout = std::chrono::milliseconds(500)}});
  EXPECT_EQ(outcome.end, launch::Outcome::End::timed_out);
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "work"), 0.8);
}

TEST_F(Recordings, WhatCannotBeSeenIsUnavailableAndNotZero) {
  compile(spinner + "int main(void) { free(malloc(9)); work(200000); }", "-static");
  EXPECT_THAT(capture(ProfileKind::alloc, "./program; true").quality.unavailable, HasSubstr("could not enter program"));
  compile(R"(
    static char heap[1 << 16]; static size_t used;
    void* malloc(size_t n) { used += n + 16; return heap + used - n - 16; }
    void free(void* p) {}
    int main(void) { return malloc(5) == 0; })");
  EXPECT_THAT(capture(ProfileKind::alloc).quality.unavailable, HasSubstr("defines malloc itself"));
}

TEST_F(Recordings, ProgramsOwnPreloadStillWorks) {
  sh("echo 'int getppid(void) { return 42; }' | gcc -shared -fPIC -xc - -o own.so");
  compile(spinner + "int main(void) { work(100000); return getppid(); }");
  const Capture cpu = capture(ProfileKind::cpu, "env -i LD_PRELOAD=./own.so ./program", {.backend = Backend::timer});
  EXPECT_EQ(outcome.code, 42);
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "work"), 0.7);
}

TEST_F(Recordings, SanitizedChildIsUnharmed) {
  compile(spinner + "int main(void) { free(malloc(9)); work(200000); }", "-fsanitize=address");
  EXPECT_THAT(capture(ProfileKind::alloc, "./program || exit").quality.unavailable, HasSubstr("sanitizer"));
  EXPECT_TRUE(outcome.ok());
}

TEST_F(Recordings, NodesFunctionsAreNamedAndNoFileStays) {
  const std::string script = "function hot() { for (const end = Date.now() + 600; Date.now() < end;); } hot()";
  Request request{.command = command_in_folder({"node", "-e", script}), .kinds = {ProfileKind::cpu}};
  request.command.output = home / "output";
  EXPECT_GT(share_under(record(request).captures.at(ProfileKind::cpu).profile, sample_type::cpu, "hot"), 0.3);
  EXPECT_EQ(read_file(home / "output"), "");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(Recordings, ProgramOverwrittenInPlaceKeepsItsNames) {
  compile(spinner + "int main(void) { work(100000); }");
  const Capture cpu = capture(ProfileKind::cpu, "./program; cat /bin/true > program; ./program");
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "work"), 0.7);
}

TEST_F(Recordings, SymbolsAreReadAheadUnlessTheFileMayBeOverwritten) {
  compile("char too_large_to_copy[9 << 20] = {1};\nint main(void) {}");
  setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
  const fs::path program = folder / "program";
  unwind::Module module(program, Descriptor(open(program.c_str(), O_RDONLY | O_CLOEXEC)));
  const unwind::Location in_main{&module, std::stoull(sh("nm program | grep ' main$'"), nullptr, 16)};
  const auto is_cached_after = [&](const std::string& running_program) {
    Profile profile;
    unwind::AddressBook book;
    book.push(profile, StackId::root, {&in_main, 1});
    book.read_symbols_ahead(running_program);
    book = {};  // Waits for the other thread.
    return sh("ls -R cache || true").find(".maps") != std::string::npos;
  };
  EXPECT_FALSE(is_cached_after("/bin/sh"));
  EXPECT_TRUE(is_cached_after(program));
}

TEST_F(Recordings, EmptiedRingIsReusedFromItsStart) {
  AgentRing ring;
  agent::Ring& shared = ring.shared();
  const auto write_and_drain = [&](std::uint32_t size) {
    const agent::Cursor start = shared.head;
    shared.head = {start.slot + 1, start.byte + size};
    new (shared.bytes + start.byte % agent::kRingBytes) agent::Record{.pid = 1, .subject = size};
    agent::Slot& slot = shared.slots[start.slot];
    slot.first_byte = start.byte;
    slot.size = size;
    slot.committed = start.slot + 1;
    std::vector<std::uint64_t> read;
    ring.drain([&](const AgentRecord& record) { read.push_back(record.subject); }, false);
    EXPECT_EQ(read, std::vector<std::uint64_t>{size});
    EXPECT_EQ(shared.head.load().byte, shared.tail.load().byte);
  };
  for (std::uint32_t record = 0; record < 2000; ++record) {  // Enough for the counts to wrap around.
    write_and_drain((256 << 10) - 64 * record);
    ASSERT_LT(shared.head.load().byte % agent::kRingBytes, agent::kRingBytes / 8);
  }
}

TEST_F(Recordings, C11ThreadsAndMutexesAreSeen) {
  compile("#include <threads.h>\n" + spinner + R"(
    mtx_t lock;
    F int waiter(void* x) { mtx_lock(&lock); work(200000); return 7; }
    int main(void) {
      thrd_t other; int result;
      mtx_init(&lock, mtx_plain); mtx_lock(&lock);
      thrd_create(&other, waiter, 0); usleep(200000); mtx_unlock(&lock);
      thrd_join(other, &result);
      return result;
    })");
  EXPECT_EQ(share_under(capture(ProfileKind::lock).profile, sample_type::lock_wait, "waiter"), 1);
  const Capture cpu = capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer});
  EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "waiter"), 0.8);
  EXPECT_EQ(outcome.code, 7);
}

TEST_F(Recordings, SmallStacksBetweenGuardPagesAreUnharmed) {
  compile("#include <signal.h>\n#include <sys/auxv.h>\n#include <sys/mman.h>\n#include <ucontext.h>\n" + spinner + R"(
    F void handler(int number) { work(60000); }
    F void fiber(void) { work(120000); asm(""); }
    int main(void) {
      char* area = mmap(0, 16 << 12, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      mprotect(area, 8 << 12, PROT_NONE);
      sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
      sigaltstack(&(stack_t){area + (8 << 12), 0, getauxval(AT_MINSIGSTKSZ) + 2048}, 0);
      raise(SIGUSR1);

      _Alignas(4096) char own[5 << 12];
      ucontext_t back, context;
      mprotect(own + (4 << 12), 4096, PROT_NONE);
      getcontext(&context);
      context.uc_stack = (stack_t){own, 0, 4 << 12};
      context.uc_link = &back;
      makecontext(&context, fiber, 0);
      swapcontext(&back, &context);
      _exit(0);
    })",
          "-Wl,-z,now");
  const Capture cpu = capture(ProfileKind::cpu, "exec ./program", {.backend = Backend::timer});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_NEAR(share_under(cpu.profile, sample_type::cpu, "fiber"), 0.5, 0.15);
}

TEST_F(Recordings, ProfileCommandPassesDescriptorsOn) {
  EXPECT_THAT(
      sh("echo passed > file; " + shell_line({{testing::whyslow_program()}}) + " profile -- cat /dev/fd/3 3<file"),
      ::testing::StartsWith("passed\n"));
}

TEST_F(Recordings, StrippedProgramKeepsItsCostInTheSummary) {
  compile(spinner + "int main(void) { work(100000); }", "-s");
  EXPECT_THAT(run_whyslow({"profile", "--kind", "cpu", "--", "./program"}).output,
              ::testing::AllOf(HasSubstr("%  [program]"), ::testing::Not(HasSubstr("mostly in [program]"))));
}

TEST_F(Recordings, StrippedCodeIsNamedAfterItsFile) {
  compile(spinner + "int main(void) { work(100000); }", "-s");
  EXPECT_GT(share_under(capture(ProfileKind::cpu).profile, sample_type::cpu, "[program]"), 0.7);
}

TEST_F(Recordings, ScribbledRingIsReported) {
  compile(R"(#include <stdio.h>
    #include <string.h>
    int main(void) {
      char line[512]; unsigned long start, end;
      for (FILE* maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        if (strstr(line, "whyslow-ring") && sscanf(line, "%lx-%lx", &start, &end) == 2)
          for (char* byte = (char*)start; byte < (char*)end; byte++) *byte = rand();
      for (int i = 0; i < 100000; i++) free(malloc(i));
    })");
  EXPECT_THAT(capture(ProfileKind::alloc).quality.unavailable, HasSubstr("overwrote"));
  EXPECT_TRUE(outcome.ok());
}

TEST_F(Recordings, TwoThousandThreadsAtOnce) {
  compile("#include <pthread.h>\n" + spinner + R"(
    pthread_barrier_t all;
    F void* member(void* x) { pthread_barrier_wait(&all); return x; }
    int main(void) {
      pthread_t threads[2000];
      pthread_barrier_init(&all, 0, 2001);
      for (int i = 0; i < 2000; i++) if (pthread_create(threads + i, 0, member, 0)) return 1;
      while (access("seen", F_OK) != 0) usleep(10000);
      member(0);
      for (int i = 0; i < 2000; i++) pthread_join(threads[i], 0);
    })");
  // Each look at a waiting thread asks for the phase twice.
  const auto release_when_seen = [&, calls = 0](std::uint64_t) mutable {
    if (++calls == 4500) write_file(folder / "seen", "");
    return std::string_view();
  };
  const Capture wall = capture(ProfileKind::wall, "exec ./program", {.phase_at = release_when_seen});
  EXPECT_GT(total_under(wall.profile, sample_type::wall, "member", "[futex]"), 2000 * 5e6);
  EXPECT_LT(wall.quality.cut_stacks, wall.quality.samples / 10);
  EXPECT_TRUE(outcome.ok());
}

TEST_F(Recordings, ProfileCommandRunsOnceAndKeepsWhatAFailureLeft) {
  const auto ran = run_whyslow({"profile", "-o", "out", "--", "sh", "-c", "echo once | tee -a runs; exit 9"});
  EXPECT_EQ(ran.outcome.code, 3);
  EXPECT_THAT(ran.output, ::testing::StartsWith("once\n"));
  EXPECT_THAT(ran.errors, HasSubstr("exited with status 9"));
  EXPECT_EQ(read_file(folder / "runs"), "once\n");
  for (const char* file : {"cpu.folded", "wall.svg", "alloc.pb.gz", "report.html"})
    EXPECT_TRUE(fs::exists(folder / "out" / file)) << file;
}

}  // namespace
}  // namespace whyslow::profilers
