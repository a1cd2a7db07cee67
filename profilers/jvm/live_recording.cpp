#include "profilers/jvm/live_recording.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "profilers/launch/process_tree.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr const char* kLiveSettings = "settings.jfc";
constexpr const char* kLiveFile = "recording.jfr";

// From the answer of JFR.configure.
std::string configured(std::string_view answer, std::string_view name) {
  for (const std::string_view line : split(answer, "\n")) {
    if (line.starts_with(name)) return std::string(trim(line.substr(name.size())));
  }
  return {};
}

// The JVM may be another user's. The folder stays whyslow's, so that nobody can put anything else in the file's place.
void create_for(pid_t pid, const fs::path& file, std::string_view content) {
  const Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const auto users = launch::status_of(pid, "Uid");
  if (!created || users.empty() || fchown(created.get(), parse_number<uid_t>(users.back()).value_or(-1), -1) != 0)
    throw system_failure("create a file for the JVM in its /tmp");
  write_all(created.get(), content, file.string());
}

}  // namespace

LiveRecording::LiveRecording(pid_t pid, const profilers::Request& request) : request_(request), pid_(pid), jvm_(pid) {
  const std::string depth = configured(jvm_.run("JFR.configure"), "Stack depth:");
  std::string folder = jvm_.reach("/tmp/whyslow-jfr-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) throw system_failure("create a folder in the JVM's /tmp");
  const std::string name = fs::path(folder).filename();
  folder_ = "/tmp/" + name;
  stop_command_ = "JFR.stop name=" + name;
  start_guard({stop_command_, "JFR.configure stackdepth=" + depth});
  chmod(folder.c_str(), 0711);
  create_for(pid, fs::path(folder) / kLiveSettings, recorder_settings(request));
  create_for(pid, fs::path(folder) / kLiveFile, "");

  jvm_.run_unheard(fmt::format("JFR.configure stackdepth={}", kRecordedDepth));  // Too late, if it has recorded before.
  const std::string answer =
      jvm_.run(fmt::format("JFR.start name={} settings={} filename={} dumponexit=true maxsize=0", name,
                           (folder_ / kLiveSettings).string(), (folder_ / kLiveFile).string()));
  if (!contains(answer, "Started recording"))
    throw Failure(fmt::format("the JVM cannot start Flight Recorder: {}", printable(trim(answer))));
  repository_ = configured(jvm_.run("JFR.configure"), "Repository path:");
}

void LiveRecording::start_guard(const std::vector<std::string>& last_commands) {
  const fs::path folder = jvm_.reach(folder_), files[] = {folder / kLiveSettings, folder / kLiveFile};
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw system_failure("create a pipe");
  const Descriptor watched(ends[0]);
  guard_.lifeline = Descriptor(ends[1]);
  guard_.pid = fork();
  if (guard_.pid < 0) throw system_failure("start a process");
  if (guard_.pid > 0) return;

  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();  // To survive a SIGKILL of whyslow's process group.
  const auto [low, high] = std::minmax({watched.get(), jvm_.root_descriptor()});
  for (int number = 0; number < high; ++number) {
    if (number != low) close(number);
  }
  closefrom(high + 1);
  for (char byte = 0; read(watched.get(), &byte, 1) > 0;) continue;
  for (const std::string& command : last_commands) jvm_.run_unheard(command);
  for (const fs::path& file : files) unlink(file.c_str());
  rmdir(folder.c_str());
  _exit(0);
}

std::set<fs::path> LiveRecording::files_of_jvm() const {
  std::set<fs::path> files{jvm_.socket_path()};
  if (repository_.filename().string().ends_with(fmt::format("_{}", pid_))) files.insert(repository_);
  return files;
}

LiveRecording::Guard::~Guard() {
  lifeline = Descriptor();
  if (pid > 0) TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
}

JvmProfiles LiveRecording::collect(const profilers::Excerpt& excerpt) {
  jvm_.run_unheard(stop_command_);
  const TemporaryFolder scratch;
  fs::path recording = jvm_.reach(folder_ / kLiveFile);
  std::error_code missing;
  if (fs::is_empty(recording, missing)) {
    if (repository_.empty() || !fs::is_directory(jvm_.reach(repository_), missing))
      return {unavailable(request_.kinds, "the JVM left no recording")};
    join_chunks(jvm_.reach(repository_), recording = scratch / kLiveFile);
  }
  // It is not kept: another recording in that JVM may have added the environment to it.
  SourceFinder sources(request_.command);
  return read_recording(recording, request_, sources, excerpt);
}

}  // namespace whyslow::jvm
