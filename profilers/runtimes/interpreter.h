#pragma once

#include <memory>
#include <optional>
#include <span>

#include "profilers/recording/agent_ring.h"
#include "profilers/recording/request.h"

namespace whyslow::runtimes {

// When a native sample was taken.
struct Moment {
  pid_t pid = 0;
  pid_t tid = 0;
  std::uint64_t time = 0;
};

// What a script was doing at a moment.
struct ScriptStack {
  StackId stack{};       // In Interpreter::stacks.
  bool is_exact = true;  // Otherwise it was seen a little earlier or later, perhaps in another call.
};

// An interpreter that can tell the stacks of its scripts. One object serves one profiled run.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  // As languages::interpreter_in gives it.
  virtual std::string_view name() const = 0;
  // Changes only the environment, so that it reaches the interpreter behind any wrapper.
  virtual void prepare(launch::Command& command) = 0;

  // While the command runs: each of the agent's records, before the profilers get it.
  virtual void see(const profilers::AgentRecord& /*record*/) {}
  // Whether only the agent's timer can sample this process with its script's stacks.
  virtual bool needs_timer(pid_t /*pid*/) const { return false; }
  // A number by which to find the script's stack after the run. None outside this interpreter's processes.
  virtual std::optional<std::uint64_t> note_sample(const Moment& moment) = 0;

  // After each run. A server lives through several.
  virtual void finish() = 0;
  virtual std::optional<ScriptStack> stack_of(std::uint64_t sample_number) const = 0;
  // How many of a native stack's outer frames the script's frames stand for.
  virtual std::size_t replaced_frames(const Profile& profile, std::span<const FrameId> native) const = 0;
  // Adds what native samples cannot see, or says that it is missing.
  virtual void complete(ProfileKind kind, Capture& capture) const = 0;

  Profile stacks;
};

// A run for allocations without CPU time may slow the program down to see more of them.
inline bool measures_time(const profilers::Request& request) {
  return request.kinds.contains(ProfileKind::cpu) || !request.kinds.contains(ProfileKind::alloc);
}

}  // namespace whyslow::runtimes
