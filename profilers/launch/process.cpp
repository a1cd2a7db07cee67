#include "profilers/launch/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "profilers/launch/activity_watch.h"
#include "profilers/launch/counters.h"
#include "profilers/launch/footprint.h"
#include "profilers/launch/keeper/keeper_protocol.h"
#include "profilers/launch/process_tree.h"
#include "support/failure.h"
#include "support/install_paths.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace whyslow::launch {
namespace {

std::vector<std::string> environment_for(const Command& command) {
  std::map<std::string, std::string> variables = command.environment;
  if (!command.folder.empty()) variables.try_emplace("PWD", fs::absolute(command.folder).lexically_normal());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables.try_emplace({*entry, size_t(equals - *entry)}, equals + 1);
  }
  for (const std::string& name : command.unset) variables.erase(name);
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

Descriptor open_stream(const fs::path& path, int flags) {
  if (path.empty()) return Descriptor();
  Descriptor stream(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!stream) throw system_failure("open " + path.string());
  return stream;
}

pid_t spawn_keeper(const Command& command, int socket) {
  constexpr int kLogFlags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  const Descriptor streams[] = {open_stream(command.input, O_RDONLY), open_stream(command.output, kLogFlags),
                                open_stream(command.errors, kLogFlags)};
  static const std::string keeper_program = private_file("keeper");
  // A command that gets whyslow's input gets its other descriptors too, such as that of a shell's <(...).
  const bool passes_descriptors = command.input.empty();
  const int keeper_socket = passes_descriptors ? socket : STDERR_FILENO + 1;
  std::vector<std::string> words{keeper_program, std::to_string(keeper_socket)};
  words.insert(words.end(), command.words.begin(), command.words.end());
  std::vector<std::string> environment = environment_for(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    if (streams[number]) posix_spawn_file_actions_adddup2(&actions, streams[number].get(), number);
  }
  posix_spawn_file_actions_adddup2(&actions, socket, keeper_socket);
  if (!passes_descriptors) posix_spawn_file_actions_addclosefrom_np(&actions, keeper_socket + 1);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  pid_t pid = 0;
  const int error = posix_spawn(&pid, keeper_program.c_str(), &actions, nullptr, null_terminated(words).data(),
                                null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0)
    throw system_failure(
        fmt::format("start {} in {}", command.words.front(), fs::absolute(command.folder / ".").string()));
  return pid;
}

// Closes the hole that the keeper left in a very long log.
void shorten_log(const fs::path& log) {
  std::error_code error;
  const std::int64_t size = fs::file_size(log, error);
  if (error || size <= 3 * keeper::kLogPartBytes) return;
  const Descriptor file = open_stream(log, O_RDWR | O_APPEND);
  std::string tail(keeper::kLogPartBytes, '\0');
  tail.resize(std::max<ssize_t>(0, pread(file.get(), tail.data(), tail.size(), size - keeper::kLogPartBytes)));
  fs::resize_file(log, keeper::kLogPartBytes);
  const std::string gap = format_bytes(size - 2 * keeper::kLogPartBytes);
  write_all(file.get(), fmt::format("\n[whyslow left out {} here]\n{}", gap, tail), log.string());
}

// On a full disk a command fails, or its output is cut short, through no fault of its own.
void require_room_in(const fs::path& folder) {
  constexpr off_t kLeastRoom = 64 << 10;  // A compiler that fails removes its unfinished file.
  const Descriptor probe(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if ((!probe || fallocate(probe.get(), 0, 0, kLeastRoom) != 0) && (errno == ENOSPC || errno == EDQUOT))
    throw system_failure("write in " + folder.string());
}

// A file in memory, so that a full disk cannot cut what a tool prints.
class MemoryFile {
 public:
  MemoryFile() {
    if (!file_) throw system_failure("create a file in memory");
  }
  fs::path path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Descriptor file_{memfd_create("whyslow-output", MFD_CLOEXEC)};
};

Outcome outcome_of(const keeper::Ended& ended) {
  const auto nanoseconds = [](timeval time) { return time.tv_sec * 1e9 + time.tv_usec * 1e3; };
  const bool exited = WIFEXITED(ended.wait_status);
  const rusage& used = ended.usage;
  return {.end = exited            ? Outcome::End::exited
                 : ended.timed_out ? Outcome::End::timed_out
                                   : Outcome::End::signalled,
          .code = exited ? WEXITSTATUS(ended.wait_status) : WTERMSIG(ended.wait_status),
          .elapsed_ns = static_cast<double>(ended.elapsed_ns),
          .usage = {.user_ns = nanoseconds(used.ru_utime),
                    .system_ns = nanoseconds(used.ru_stime),
                    .peak_memory_bytes = used.ru_maxrss * 1024.0,
                    .page_faults = static_cast<double>(used.ru_minflt + used.ru_majflt),
                    .context_switches = static_cast<double>(used.ru_nvcsw + used.ru_nivcsw)}};
}

}  // namespace

struct Process::State {
  Command command;
  Descriptor socket;
  pid_t keeper = 0;
  pid_t pid = 0;
  HardwareCounter instructions, cycles;
  std::optional<Outcome> outcome;
  std::optional<std::chrono::steady_clock::time_point> interrupted_at;
  bool was_signalled = false;
  std::optional<ActivityWatch> watch;
  double most_resident_bytes = 0;
  std::optional<Tracer> tracer;  // Destroyed after ~State has ended the processes that it traces.

  ~State() {
    socket = Descriptor();
    if (keeper != 0) TEMP_FAILURE_RETRY(waitpid(keeper, nullptr, 0));
  }

  // The terminal has sent Ctrl-C to the command too, so it first gets a moment to end by itself. It is gone
  // within a second, whatever it does with the signal.
  void pass_on(int signal) {
    constexpr std::chrono::milliseconds kPassOnAfter(200), kKillAfter(750);
    const auto now = std::chrono::steady_clock::now();
    if (!interrupted_at) interrupted_at = now;
    if (now - *interrupted_at > kKillAfter) {
      kill(pid, SIGKILL);
    } else if (now - *interrupted_at > kPassOnAfter && !std::exchange(was_signalled, true)) {
      kill(pid, signal);
    }
  }

  bool is_past_memory_limit() const { return command.memory_limit && most_resident_bytes > *command.memory_limit; }

  // Whether the keeper has a message. Until then, it looks at the running tree as the command asks.
  bool await_end(std::chrono::nanoseconds patience) {
    // A program can fill some 100 MB in this time.
    constexpr std::chrono::nanoseconds kMemoryInterval = std::chrono::milliseconds(20);
    for (const auto deadline = std::chrono::steady_clock::now() + patience;;) {
      const auto nap =
          std::min({patience, watch ? watch->interval() : patience, command.memory_limit ? kMemoryInterval : patience});
      pollfd source{socket.get(), POLLIN, 0};
      const timespec limit{nap.count() / 1'000'000'000, nap.count() % 1'000'000'000};
      if (const int ready = ppoll(&source, 1, &limit, nullptr); ready != 0) return ready > 0;
      if (watch) watch->sample();
      if (command.memory_limit && !is_past_memory_limit()) {
        most_resident_bytes = std::max(most_resident_bytes, resident_bytes_below(keeper));
        if (is_past_memory_limit()) kill(pid, SIGKILL);
      }
      patience = deadline - std::chrono::steady_clock::now();
      if (patience.count() <= 0 || interrupting_signal() != 0) return false;
    }
  }

  template <typename Message>
  Message receive() const {
    Message message{};
    if (TEMP_FAILURE_RETRY(recv(socket.get(), &message, sizeof message, 0)) != sizeof message) {
      throw Failure(fmt::format("lost the process that watches {}: it was killed, or a process limit was reached",
                                command.words.front()),
                    ExitStatus::benchmark_failed);
    }
    return message;
  }
};

Process::Process(const Command& command) : state_(std::make_unique<State>()) {
  throw_if_interrupted();
  if (command.words.empty()) throw Failure("the command is empty");
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) throw system_failure("create a socket");
  state_->command = command;
  state_->socket = Descriptor(ends[0]);
  state_->keeper = spawn_keeper(command, Descriptor(ends[1]).get());
  state_->pid = state_->receive<pid_t>();
  if (command.processor) {
    cpu_set_t only{};
    CPU_SET(*command.processor, &only);
    sched_setaffinity(pid(), sizeof only, &only);
  }
  if (command.footprint != nullptr) state_->tracer.emplace(pid(), *command.footprint);
  if (command.count_hardware) {
    state_->instructions = HardwareCounter(PERF_COUNT_HW_INSTRUCTIONS, pid());
    state_->cycles = HardwareCounter(PERF_COUNT_HW_CPU_CYCLES, pid());
  }
}

Process::Process(Process&&) noexcept = default;
Process::~Process() = default;

pid_t Process::pid() const { return state_->pid; }
pid_t Process::keeper_pid() const { return state_->keeper; }

void Process::release() {
  const Command& command = state_->command;
  const keeper::Release release{command.timeout ? std::max<std::int64_t>(1, command.timeout->count()) : 0,
                                command.limit_logs && !command.output.empty() && !command.errors.empty(),
                                state_->tracer && state_->tracer->is_attached(), command.keep_address_randomization};
  if (command.follow_activity) state_->watch.emplace(state_->keeper, command.helpers_keeper);
  send(state_->socket.get(), &release, sizeof release, MSG_NOSIGNAL);
  const auto started = state_->receive<keeper::Started>();
  if (state_->watch) state_->watch->start(pid(), started.first);
  if (const int error = started.exec_error) {
    const std::string& program = command.words.front();
    const bool forgot_dot = error == ENOENT && !contains(program, "/") && fs::exists(command.folder / program);
    throw Failure(fmt::format("cannot run {}: {}.{}", program, std::generic_category().message(error),
                              forgot_dot ? fmt::format(" Did you mean ./{}?", program) : ""),
                  ExitStatus::benchmark_failed);
  }
}

std::optional<Outcome> Process::wait_for(std::chrono::nanoseconds patience) {
  if (state_->outcome) return state_->outcome;
  const bool has_ended = state_->await_end(patience);
  if (!state_->command.ends_on_interrupt) throw_if_interrupted();
  if (!has_ended) {
    if (const int signal = interrupting_signal()) state_->pass_on(signal);
    return std::nullopt;
  }
  const auto ended = state_->receive<keeper::Ended>();
  Outcome outcome = outcome_of(ended);
  if (state_->watch)
    outcome.activity = state_->watch->finish(ended.last, outcome.usage.user_ns + outcome.usage.system_ns);
  if (state_->tracer) outcome.activity.threads = std::max(outcome.activity.threads, state_->tracer->threads());
  state_->most_resident_bytes = std::max(state_->most_resident_bytes, outcome.usage.peak_memory_bytes);
  if (state_->is_past_memory_limit()) {
    outcome.end = Outcome::End::out_of_memory;
    outcome.usage.peak_memory_bytes = state_->most_resident_bytes;
  }
  outcome.usage.instructions = state_->instructions.read();
  outcome.usage.cycles = state_->cycles.read();
  const Command& command = state_->command;
  if (command.limit_logs) {
    shorten_log(command.output);
    shorten_log(command.errors);
  }
  require_room_in(command.output.parent_path());
  if (!outcome.ok()) require_room_in(command.folder);
  return state_->outcome = outcome;
}

Outcome Process::wait() {
  constexpr std::chrono::milliseconds kSignalCheckInterval(100);  // Another thread may be the one that a signal wakes.
  for (;;) {
    if (const auto outcome = wait_for(kSignalCheckInterval)) return *outcome;
  }
}

std::string Outcome::describe() const {
  if (end == End::timed_out) return "timed out after " + format_duration(elapsed_ns);
  if (end == End::out_of_memory) return "passed its limit of memory, with " + format_bytes(usage.peak_memory_bytes);
  if (end == End::exited) return fmt::format("exited with status {}", code);
  const char* name = sigabbrev_np(code);
  return name != nullptr ? fmt::format("was killed by SIG{}", name) : fmt::format("was killed by signal {}", code);
}

std::vector<std::string> shell(const std::string& script) { return {"/bin/sh", "-c", script}; }

Outcome run(const Command& command) {
  Process process(command);
  process.release();
  return process.wait();
}

Captured capture(Command command) {
  const MemoryFile output, errors;
  command.output = output.path();
  command.errors = errors.path();
  command.limit_logs = false;
  const Outcome outcome = run(command);
  return {outcome, read_file(command.output), read_file(command.errors)};
}

}  // namespace whyslow::launch
