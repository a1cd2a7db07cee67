#pragma once

#include <sys/types.h>

#include "profilers/recording/request.h"

namespace whyslow::profilers {

// From this part of the elapsed time on, waits for a process that is no such server get a note.
inline constexpr double kNotableWait = 0.1;

// What a set-up left running. The profiler of each run takes these along: it calls begin, drain and poll, end, add_to.
class Servers {
 public:
  virtual ~Servers() = default;

  virtual void begin(PhaseAt phase_at) = 0;
  virtual void drain() = 0;
  // `waiting` is the part of this instant in which the client waits for the servers.
  virtual void poll(const std::set<pid_t>& client_processes, double waiting) = 0;
  virtual void end() = 0;
  virtual const std::set<pid_t>& processes() const = 0;
  // All of the above, around a client that has a profiler of its own.
  virtual launch::Outcome run_client(const launch::Command& command, const PhaseAt& phase_at) = 0;

  // In the last run.
  virtual const launch::Usage& usage() const = 0;
  // Adds the servers' profiles of that run to the client's, and moves its waits for them to their work.
  // `only_phase` is for a client whose profiles cover just that phase, without its label.
  virtual void add_to(Captures& client, std::string_view only_phase) = 0;
};

// For a profiler that only needs its command to be run.
inline launch::Outcome run_beside_servers(const Request& request, const launch::Command& command) {
  return request.servers != nullptr ? request.servers->run_client(command, request.phase_at) : launch::run(command);
}

inline void add_servers(const Request& request, Captures& client, std::string_view only_phase = {}) {
  if (request.servers != nullptr) request.servers->add_to(client, only_phase);
}

}  // namespace whyslow::profilers
