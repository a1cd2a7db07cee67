#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>
#include <string>

#include "collectors/unwind/address_book.h"
#include "profilers/recording/agent_ring.h"
#include "profilers/recording/modules.h"
#include "profilers/recording/phases.h"

namespace whyslow::profilers {

// Until the run ends, this label stands for the frames of the script that a sample's thread was running.
inline constexpr std::string_view kScriptLabel = "script";

// One thread at one moment.
struct Observation {
  pid_t pid = 0;
  pid_t tid = 0;
  std::uint64_t time = 0;
  unwind::CallStack stack;
  bool in_agent = false;  // The innermost frame was the agent's. None of its frames are in `stack`.
};

// What is known of the running benchmark, for all profilers of a run: its code, its threads' names and its phase.
class Target {
 public:
  Target(const Request& request, const AgentRing& ring, const std::string& agent_path);

  // Follows the agent's records of processes and mappings.
  void update(const AgentRecord& record);
  bool has_agent(pid_t pid) const;
  bool agent_started() const { return agent_started_; }

  // These give an observation that lasts until the next call.
  const Observation& observe(const AgentRecord& record);
  // A stack that is read from the process itself, now.
  const Observation& observe_live(pid_t pid, pid_t tid, const unwind::Registers& registers);
  // A copied stack. `was_cut`: the stack was longer than the copy.
  const Observation& observe_copy(pid_t pid, pid_t tid, std::uint64_t time, const unwind::AddressSpace& space,
                                  const unwind::Registers& registers, std::string_view stack, bool was_cut);

  // Reads symbols for the samples so far, if a processor is free for it. `program` is running, so it cannot be written.
  void name_ahead(const fs::path& program);

  unwind::Location find_variable(pid_t pid, std::uint64_t address);
  void name_thread(pid_t tid, std::string_view name) { names_[tid] = name; }
  const std::string& name_of(pid_t tid) { return names_[tid]; }

  Modules modules;
  unwind::AddressBook addresses;
  Phases phases;
  std::function<std::string(pid_t pid, pid_t tid, std::uint64_t time)> script_label;

 private:
  struct Process {
    unwind::AddressSpace space;
    bool has_agent = false;
    std::uint64_t next_refresh = 0;  // Samples before this time cannot learn more from reading the mappings.
  };

  bool refresh_mappings(bool from_ring);
  bool outer_frames_are_steady(const unwind::CallStack& whole);
  const Observation& without_agent_frames();

  const AgentRing& ring_;
  std::shared_ptr<unwind::Module> agent_module_;
  absl::node_hash_map<pid_t, Process> processes_;
  absl::node_hash_map<pid_t, std::string> names_;
  // Of threads with very deep stacks: the outer callers last read, and the time from which they can be trusted.
  absl::node_hash_map<pid_t, std::pair<std::set<std::uint64_t>, std::uint64_t>> outer_frames_;
  std::deque<pid_t> ended_;
  bool agent_started_ = false;
  std::uint64_t next_naming_ = 0;
  Observation observation_;
};

}  // namespace whyslow::profilers
