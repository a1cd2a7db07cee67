#pragma once

#include "profilers/recording/excerpt.h"
#include "profilers/runtimes/interpreter.h"

// The runtimes whose functions whyslow can name. Each has one file, and one row in runtimes.cpp.
namespace whyslow::runtimes {

// A runtime's own profiler at work in a running process. It stops when this object ends.
class AttachedProfiler {
 public:
  virtual ~AttachedProfiler() = default;

  // Stops recording. The process may have ended.
  virtual Captures collect(const profilers::Excerpt& excerpt) = 0;
  // What the process leaves behind if it is killed.
  virtual std::set<fs::path> leftover_files() const = 0;
};

// A runtime's own profiler, which takes the place of whyslow's and gives all four kinds in one run.
class OwnProfiler {
 public:
  virtual ~OwnProfiler() = default;

  virtual bool is_started_by(const launch::Command& command) const = 0;
  virtual profilers::Recording record(const profilers::Request& request) const = 0;

  virtual bool runs_in(pid_t pid) const = 0;
  // For a command that may start such a process, to which `attach` is applied later.
  virtual void prepare_for_attaching(launch::Command& command) const = 0;
  // Throws Failure where the process cannot record. The request must outlive the result.
  virtual std::unique_ptr<AttachedProfiler> attach(pid_t pid, const profilers::Request& request) const = 0;

  // For a run under whyslow's profilers after all: makes the program name its generated code in a perf map. False for
  // another program.
  virtual bool ask_for_perf_map(launch::Command& command, const fs::path& program) const = 0;
};

// It has one of the two.
struct Runtime {
  std::string_view name;
  std::unique_ptr<Interpreter> (*make_interpreter)(const profilers::Request&) = nullptr;
  const OwnProfiler& (*own_profiler)() = nullptr;
};

std::unique_ptr<Interpreter> make_python(const profilers::Request& request);
std::unique_ptr<Interpreter> make_node(const profilers::Request& request);
const OwnProfiler& java_profiler();

inline constexpr std::string_view kJava = "java";

std::span<const Runtime> all();

// The runtime whose own profiler takes the request's command, or this running process. Null where whyslow's profilers
// do, as they also do when the user chose a backend or an event.
const Runtime* with_own_profiler(const profilers::Request& request);
const Runtime* with_own_profiler(const profilers::Request& request, pid_t pid);

}  // namespace whyslow::runtimes
