#include "collectors/profile/wait_marks.h"
#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

class Wakers : public Recordings {
 protected:
  // The main thread waits for each of the worker's rounds, beside a thread that it has nothing to do with.
  Profile profile_rounds(const std::string& start, const std::string& wake, const std::string& wait) {
    compile(R"(#include <linux/futex.h>
      #include <pthread.h>
      #include <sys/syscall.h>
      int ends[2], word; char byte;
      F void* bystander(void* x) { for (;;) for (volatile int i = 0; i < 99999; i++); }
      F void* worker(void* x) { for (int i = 0; i < 20; i++) { usleep(20000); )" +
            wake + R"(; } pause(); }
      int main(void) {
        pthread_t thread;
        pipe(ends); )" +
            start + R"(;
        pthread_create(&thread, 0, bystander, 0);
        for (int i = 0; i < 20; i++) )" +
            wait + "; }");
    return capture(ProfileKind::wall).profile;
  }

  static double guessed_share(const Profile& wall) {
    double guessed = 0;
    for (size_t at = 0; at < wall.samples().size(); ++at)
      guessed += wall.label(wall.samples()[at].labels, kWakerLabel) == kGuessedWaker ? wall.value(at, 1) : 0;
    return guessed / wall.total(1);
  }

  const std::string as_thread = "pthread_create(&thread, 0, worker, 0)";
  const std::string write_byte = "write(ends[1], &byte, 1)", read_byte = "read(ends[0], &byte, 1)";
};

TEST_F(Wakers, PipeLeadsToTheThreadOrProcessAtItsOtherEnd) {
  for (const std::string& start : {as_thread, std::string("if (fork() == 0) worker(0)")}) {
    const Profile wall = profile_rounds(start, write_byte, read_byte);
    EXPECT_GT(share_under(wall, sample_type::elapsed, "worker"), 0.6) << start;
    EXPECT_LT(guessed_share(wall), 0.4) << start;
  }
}

TEST_F(Wakers, ProcessesThatOnlyInheritedAPipeAreNotTakenForItsWriter) {
  // They also wait on it, each for an end that all the others hold.
  const Profile wall = profile_rounds(
      "int idle[2]; pipe(idle); for (int i = 0; i < 16; i++) if (fork() == 0) read(idle[0], &byte, 1);"
      "if (fork() == 0) worker(0)",
      write_byte, read_byte);
  EXPECT_GT(guessed_share(wall), 0.6);
}

TEST_F(Wakers, RawFutexLeadsToItsLastWaker) {
  const Profile wall = profile_rounds(as_thread, "word = 100 + i; syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1)",
                                      "for (int seen; (seen = word) < 100 + i;) "
                                      "syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, 0)");
  EXPECT_GT(share_under(wall, sample_type::elapsed, "worker"), 0.6);
}

TEST_F(Wakers, UnknownOneIsMarkedAsAGuess) {
  const Profile wall = profile_rounds(as_thread, "syscall(SYS_write, ends[1], &byte, 1)", read_byte);
  EXPECT_GT(guessed_share(wall), 0.6);
  EXPECT_NEAR(wall.total(1), outcome.elapsed_ns, 0.2 * outcome.elapsed_ns);
}

TEST_F(Wakers, OnlyALoopThatPausesIsASpin) {
  compile(spinner + R"(
    #ifdef __x86_64__
    #define PAUSE "pause"
    #else
    #define PAUSE "isb"
    #endif
    F void await(void) { while (clock() < 400000) for (int i = 0; i < 2000000; i++) asm(PAUSE); }
    int main(void) { work(100000); await(); })");
  const Profile cpu = capture(ProfileKind::cpu).profile;
  EXPECT_GT(total_under(cpu, sample_type::cpu, "await", kSpinFrame), 0.5 * total_under(cpu, sample_type::cpu, "await"));
  EXPECT_EQ(total_under(cpu, sample_type::cpu, "work", kSpinFrame), 0);
}

TEST_F(Wakers, MutexThatAThirdThreadHoldsDelaysAllThatWereWoken) {
  const std::string as_c11 = R"(#include <threads.h>
    #define pthread_mutex_lock(mutex) mtx_lock((mtx_t*)(mutex))
    #define pthread_mutex_unlock(mutex) mtx_unlock((mtx_t*)(mutex))
    #define pthread_cond_wait(condition, mutex) cnd_wait((cnd_t*)(condition), (mtx_t*)(mutex))
    #define pthread_cond_broadcast(condition) cnd_broadcast((cnd_t*)(condition)))";
  for (const std::string& spelling : {std::string(), as_c11}) {
    compile("#include <pthread.h>\n" + spelling + R"(
    pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
    volatile int sleeps, holds, signalled;
    F void* consumer(void* x) { pthread_mutex_lock(&queue_lock); sleeps++; pthread_cond_wait(&filled, &queue_lock); pthread_mutex_unlock(&queue_lock); return x; }
    F void* hoarder(void* x) {
      pthread_mutex_lock(&queue_lock);
      for (holds = 1; !signalled || __atomic_load_n(&queue_lock.__data.__lock, __ATOMIC_RELAXED) != 2;) usleep(1000);
      usleep(200000);
      pthread_mutex_unlock(&queue_lock);
      return x;
    }
    int main(void) {
      pthread_t threads[3];
      for (int i = 0; i < 2; i++) pthread_create(threads + i, 0, consumer, 0);
      while (sleeps < 2) usleep(1000);
      pthread_create(threads + 2, 0, hoarder, 0);
      while (!holds) usleep(1000);
      pthread_cond_broadcast(&filled);
      signalled = 1;
      for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    })");
    const Profile locks = capture(ProfileKind::lock).profile;
    EXPECT_GE(total_under(locks, sample_type::lock_wait, "consumer"), 2 * 200e6);
    EXPECT_LE(locks.total(), 2.5 * outcome.elapsed_ns);
    EXPECT_GT(share_under(locks, sample_type::lock_held, "hoarder"), 0.7);
  }
}

}  // namespace
}  // namespace whyslow::profilers
