#pragma once

#include <optional>
#include <vector>

#include "profilers/jvm/source_finder.h"
#include "profilers/jvm/thread_trace.h"

namespace whyslow::jvm {

// The part of a trace that is the benchmark. In a fork of JMH, that is what the workers do inside the timed loop of the
// measurement iterations, and what other threads do meanwhile. Elsewhere it is the whole program.
class Scope {
 public:
  Scope(const Trace& trace, SourceFinder& sources);

  bool is_jmh_fork() const { return is_jmh_fork_; }
  const std::vector<Interval>& windows() const { return windows_; }
  // The threads whose progress is the benchmark's.
  const std::vector<std::uint32_t>& timed_threads() const { return timed_threads_; }

  // Whether a thread with this stack of the trace does the benchmark's work, and not a fixture's or the recorder's.
  bool includes(std::uint32_t thread, StackId stack) { return includes(is_timed_[thread], stack); }
  // The stack as profiles show it: with source files, and without generated frames.
  StackId shown(StackId stack);
  // The outermost method that has a source file, if any.
  StringId task_of(StackId stack) { return node(stack).task; }
  // Holds the stacks that were asked for.
  Profile& shown_stacks() { return shown_; }

 private:
  enum class Zone : std::uint8_t { program, harness, timed_loop, benchmark, left_out };
  struct Node {
    Zone zone = Zone::program;
    StackId shown{};
    StringId task{};
  };

  bool includes(bool on_timed_thread, StackId stack);
  const Node& node(StackId stack);
  Node node_below(StackId parent, const Frame& frame);
  StackId push_shown(StackId parent, std::string_view function, const Frame& original);
  void find_measurement_windows();

  const Trace& trace_;
  SourceFinder& sources_;
  bool is_jmh_fork_ = false;
  bool has_sources_ = false;
  std::vector<Interval> windows_;
  std::vector<std::uint32_t> timed_threads_;
  std::vector<bool> is_timed_;
  std::vector<Node> nodes_{Node{}};  // By the trace's StackId.
  Profile shown_;
};

}  // namespace whyslow::jvm
