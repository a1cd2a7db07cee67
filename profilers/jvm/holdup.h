#pragma once

#include <cstdint>
#include <vector>

#include "profilers/jvm/scope.h"

namespace whyslow::jvm {

// Who holds whom up at one instant. A thread that waits for another passes its part on. Where the JVM does not say for
// which, the part is split among those that might: the running threads, or else those that wake by themselves first.
// Threads in the background come last.
class Holdup {
 public:
  struct Part {
    bool alive = false;
    const Wait* wait = nullptr;  // Null while it runs.
    double elapsed = 0;          // Its share of the benchmark's time.
    double held = 0;             // The number of threads that wait for its locks.
  };

  Holdup(const Trace& trace, Scope& scope) : trace_(trace), scope_(scope), parts_(trace.threads.size()) {}

  // By thread; valid until the next call.
  const std::vector<Part>& at(double time);
  // The share of that instant that no thread accounts for.
  double unaccounted() const { return unaccounted_; }
  // Whether a timed thread was inside the benchmark, as far as its waits tell.
  bool in_benchmark() const { return in_benchmark_; }

 private:
  void pass_from_timed_threads();
  void pass_from_client(double amount);
  // Gives the amount to the thread, or to those that it waits for.
  void pass(std::uint32_t thread, double amount, double Part::*account);
  // False if there are none.
  bool pass_to_likely_wakers(const Wait& wait, double amount, double Part::*account);

  const Trace& trace_;
  Scope& scope_;
  std::vector<Part> parts_;
  std::vector<std::uint32_t> running_;
  std::vector<std::uint32_t> self_waking_;
  std::vector<std::uint32_t> chosen_;
  std::uint32_t next_to_wake_ = kNoThread;  // Of those that wait for locks.
  double unaccounted_ = 0;
  bool in_benchmark_ = false;
  const bool has_workers_ = std::ranges::any_of(
      trace_.threads, [](const Thread& thread) { return !thread.in_background && !thread.in_java.empty(); });
};

}  // namespace whyslow::jvm
