#include "workflows/commands/standard_input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/failure.h"
#include "support/interrupt.h"

namespace whyslow::commands {
namespace {

bool is_unread_file(int descriptor) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0 &&
         lseek(descriptor, 0, SEEK_CUR) == 0;
}

bool reads_its_input(const Runner& runner) {
  const TemporaryFolder scratch;
  write_file(scratch / "input", "\n");
  const Descriptor events(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const bool is_watched = inotify_add_watch(events.get(), (scratch / "input").c_str(), IN_ACCESS) >= 0;
  // A copy, since a harness learns from the runs that it sees.
  const std::shared_ptr<Runner> probe = runner.on_side(runner.side(), scratch / "probe");
  probe->set_input(scratch / "input");
  probe->score();
  int waiting = 0;
  return !is_watched || (ioctl(events.get(), FIONREAD, &waiting) == 0 && waiting > 0);
}

}  // namespace

bool text_waits_in_pipe() {
  struct stat file {};
  int waiting = 0;
  return fstat(STDIN_FILENO, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)) &&
         ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

StandardInput::StandardInput(Settings& settings) {
  const fs::path own = is_unread_file(STDIN_FILENO) ? fmt::format("/proc/{}/fd/0", getpid()) : "";
  std::map<fs::path, fs::path> ready{{"", own}};
  for (Benchmark& benchmark : settings.benchmarks) {
    const fs::path& given = benchmark.input;
    if (!ready.contains(given)) {
      const Descriptor file(given == "-" ? dup(STDIN_FILENO) : open(given.c_str(), O_RDONLY | O_CLOEXEC));
      if (!file) throw system_failure("read the --input " + given.string());
      ready[given] = given != "-" && fs::is_regular_file(given) ? fs::absolute(given) : copy_of(file.get(), given);
    }
    benchmark.input = ready[given];
  }
}

fs::path StandardInput::copy_of(int descriptor, const std::string& name) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 30;
  if (!copies_) copies_.emplace();
  fs::path path = *copies_ / std::to_string(++copied_);
  const Descriptor copy(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  std::array<char, 1 << 16> block;
  for (std::size_t total = 0; total <= kMostBytes;) {
    const ssize_t size = read(descriptor, block.data(), block.size());
    throw_if_interrupted();
    if (size < 0) throw system_failure("read the --input " + name);
    if (size == 0) return path;
    write_all(copy.get(), {block.data(), static_cast<std::size_t>(size)}, path.native());
    total += size;
  }
  throw Failure("the piped input is longer than 1 GiB. Save it, and give --input FILE.");
}

bool StandardInput::is_pipe_wanted(const std::vector<Workload>& workloads) {
  if (!text_waits_in_pipe()) return false;
  std::set<std::string> programs;
  return std::ranges::any_of(workloads, [&](const Workload& workload) {
    const std::shared_ptr<Runner>& head = workload.runners.back();
    return head && head->benchmark().input.empty() && programs.insert(workload.benchmark.name).second &&
           reads_its_input(*head);
  });
}

void StandardInput::give_pipe_to(std::vector<Workload>& workloads) {
  const fs::path copy = copy_of(STDIN_FILENO, "from the pipe");
  for (Workload& workload : workloads) {
    if (!workload.benchmark.input.empty()) continue;
    workload.benchmark.input = copy;
    for (const auto& runner : workload.runners) {
      if (runner) runner->set_input(copy);
    }
  }
}

}  // namespace whyslow::commands
