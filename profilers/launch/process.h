#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profilers/launch/activity.h"
#include "support/files.h"

namespace whyslow::launch {

struct Footprint;

struct Command {
  std::vector<std::string> words;                  // The program is looked up in PATH, after entering `folder`.
  fs::path folder;                                 // Empty: the current one.
  std::map<std::string, std::string> environment;  // Set on top of whyslow's own.
  std::vector<std::string> unset;                  // Variables to leave out.
  std::optional<std::chrono::nanoseconds> timeout;
  // Empty paths pass whyslow's own streams through. `output` and `errors` may be the same file; they are replaced.
  fs::path input = "/dev/null";
  fs::path output;
  fs::path errors;
  bool limit_logs = true;       // Of a very long log, keep only the start and the end.
  bool count_hardware = false;  // Count instructions and cycles, where the machine can.
  // When whyslow is interrupted, end the command and return its outcome, in place of throwing Interrupted.
  bool ends_on_interrupt = false;
  std::optional<double> memory_limit;  // In bytes, of the resident memory of all its processes together.
  std::optional<int> processor;        // The only one that it may run on.
  bool follow_activity = false;        // Fill Outcome::activity.
  pid_t helpers_keeper = 0;        // The keeper of processes that work for it, such as a server. They count as its own.
  Footprint* footprint = nullptr;  // Gets the files that it uses. This slows those system calls down.
  bool keep_address_randomization = false;  // Refuse its requests to turn that off.
};

// Runs `script` with /bin/sh.
std::vector<std::string> shell(const std::string& script);

// Of the process and of every descendant that had ended by then.
struct Usage {
  double user_ns = 0;
  double system_ns = 0;
  double peak_memory_bytes = 0;  // Of the largest process.
  double page_faults = 0;
  double context_switches = 0;
  std::optional<double> instructions;
  std::optional<double> cycles;
};

struct Outcome {
  enum class End { exited, signalled, timed_out, out_of_memory };
  End end = End::exited;
  int code = 0;  // The exit status, or the signal.
  double elapsed_ns = 0;
  Usage usage;
  Activity activity;

  bool ok() const { return end == End::exited && code == 0; }
  // "exited with status 1", "was killed by SIGSEGV", "timed out after 10.0 s"
  std::string describe() const;
};

// A process tree. It ends with this object, daemons included, and also when whyslow itself is killed.
class Process {
 public:
  // Creates the process and holds it just before exec, so that a profiler can attach.
  explicit Process(const Command& command);
  Process(Process&&) noexcept;
  ~Process();

  pid_t pid() const;
  // The parent of the process and of its orphans. It is not part of the benchmark.
  pid_t keeper_pid() const;
  // Lets it run. Throws Failure (benchmark_failed) when the program cannot be started.
  void release();
  // These wait for the first process only, and throw Interrupted.
  std::optional<Outcome> wait_for(std::chrono::nanoseconds patience);
  Outcome wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Outcome run(const Command& command);

struct Captured {
  Outcome outcome;
  std::string output;
  std::string errors;
};
// For tools such as git: runs the command and returns all that it wrote.
Captured capture(Command command);

}  // namespace whyslow::launch
