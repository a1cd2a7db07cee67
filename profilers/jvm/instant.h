#pragma once

#include <vector>

#include "profilers/jvm/scope.h"
#include "profilers/wall/holdup.h"

namespace whyslow::jvm {

// The threads of a trace at one time, and the part of the benchmark's time that each is responsible for.
class Instant {
 public:
  Instant(const Trace& trace, Scope& scope) : trace_(trace), scope_(scope) {}

  void move_to(double time);

  bool is_alive(std::uint32_t thread) const { return trace_.threads[thread].life.contains(time_); }
  // Null while it runs.
  const Wait* wait_of(std::uint32_t thread) const { return waits_[thread]; }
  // What a nanosecond of the thread costs.
  Costs rates_of(std::uint32_t thread) const { return {1, elapsed_[thread], held_[thread], guessed_[thread]}; }
  // Whether the JVM holds the benchmark up, though none of its threads is at work.
  bool is_unexplained() const { return is_unexplained_; }
  // Whether a timed thread was inside the benchmark, as far as its waits tell.
  bool in_benchmark() const { return in_benchmark_; }

 private:
  profilers::Holdup::Doing doing_of(std::uint32_t thread);
  profilers::Holdup::Thread described(std::uint32_t thread);
  void pass_from_timed_threads();
  StringId task_of(std::uint32_t thread);
  void find_guesses();

  const Trace& trace_;
  Scope& scope_;
  profilers::Holdup holdup_;
  double time_ = 0;
  std::vector<const Wait*> waits_;
  std::vector<double> elapsed_;
  std::vector<double> guessed_;
  std::vector<double> held_;  // The number of threads that wait for its locks.
  bool is_unexplained_ = false;
  bool in_benchmark_ = false;
  const bool has_workers_ = std::ranges::any_of(
      trace_.threads, [](const Thread& thread) { return !thread.in_background() && !thread.in_java.empty(); });
};

}  // namespace whyslow::jvm
