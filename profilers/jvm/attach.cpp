// The protocol is that of HotSpot's attachListener_linux.cpp.

#include "profilers/jvm/attach.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "profilers/launch/process_tree.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

// The JVM answers between two safepoints, which on a busy machine can be far apart.
constexpr std::chrono::seconds kAttachPatience{30};

bool catches_quit(pid_t pid) {
  const auto mask = launch::status_of(pid, "SigCgt");
  return !mask.empty() && (parse_number<std::uint64_t>(mask[0], 16).value_or(0) >> (SIGQUIT - 1) & 1) != 0;
}

// The signal would make such a JVM print its threads.
bool forbids_attaching(pid_t pid) {
  for (const char* file : {"cmdline", "environ"}) {
    if (contains(try_read_file(fmt::format("/proc/{}/{}", pid, file)).value_or(""), "-XX:+DisableAttachMechanism"))
      return true;
  }
  return false;
}

}  // namespace

Attachment::Attachment(pid_t pid)
    : pid_(pid), root_(open(fmt::format("/proc/{}/root", pid).c_str(), O_PATH | O_CLOEXEC)) {
  if (!root_) throw system_failure("attach to the JVM", "Run whyslow as the JVM's user, or with sudo.");
  const auto ids = launch::status_of(pid, "NSpid");
  const std::string own_pid = ids.empty() ? std::to_string(pid) : ids.back();
  socket_path_ = "/tmp/.java_pid" + own_pid;
  reach(socket_path_).string().copy(address_.sun_path, sizeof address_.sun_path - 1);
  if (!connect_to_jvm()) ask_for_socket(own_pid);
}

fs::path Attachment::reach(const fs::path& path) const {
  return fmt::format("/proc/self/fd/{}", root_.get()) / path.relative_path();
}

void Attachment::ask_for_socket(const std::string& own_pid) const {
  if (forbids_attaching(pid_))
    throw Failure("the JVM refuses to be attached to. Start it without -XX:+DisableAttachMechanism");
  const fs::path request = reach("/tmp/.attach_pid" + own_pid);
  if (!Descriptor(open(request.c_str(), O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600)))
    throw system_failure("create a file in the JVM's /tmp");
  bool was_signalled = false, is_open = false;
  const auto deadline = std::chrono::steady_clock::now() + kAttachPatience;
  while (!is_open && kill(pid_, 0) == 0 && std::chrono::steady_clock::now() < deadline) {
    // Until the JVM has its handler, the signal would end it.
    if (!was_signalled && catches_quit(pid_)) was_signalled = kill(pid_, SIGQUIT) == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    is_open = static_cast<bool>(connect_to_jvm());
  }
  unlink(request.c_str());
  if (!is_open) throw Failure("the JVM does not answer a request to attach. It may be stopped, or not be HotSpot");
}

// Anyone can put a socket in /tmp, so it must turn out to be the JVM's.
Descriptor Attachment::connect_to_jvm() const noexcept {
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{kAttachPatience.count(), 0};
  for (const int limit : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, limit, &patience, sizeof patience);
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool is_jvm = TEMP_FAILURE_RETRY(connect(connection.get(), reinterpret_cast<const sockaddr*>(&address_),
                                                 sizeof address_)) == 0 &&
                      getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == pid_;
  return is_jvm ? std::move(connection) : Descriptor();
}

// The protocol's version, the operation and always three arguments, each ending in a null byte.
Descriptor Attachment::send_command(const std::string& command) const noexcept {
  using namespace std::string_view_literals;
  Descriptor connection = connect_to_jvm();
  for (const std::string_view part : {"1\0jcmd\0"sv, std::string_view(command), "\0\0\0"sv})
    send(connection.get(), part.data(), part.size(), MSG_NOSIGNAL);
  return connection;
}

std::string Attachment::run(const std::string& command) const {
  const Descriptor connection = send_command(command);
  std::string answer;
  char block[4096];
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(connection.get(), block, sizeof block))) > 0;)
    answer.append(block, size);
  if (answer.starts_with("0\n")) return answer.substr(2);
  throw Failure(
      fmt::format("the JVM did not carry out {}: {}", split(command).front(),
                  answer.empty() ? "it gave no answer" : printable(trim(answer.substr(answer.find('\n') + 1)))));
}

void Attachment::run_unheard(const std::string& command) const noexcept {
  const Descriptor connection = send_command(command);
  for (char block[256]; read(connection.get(), block, sizeof block) > 0;) continue;
}

}  // namespace whyslow::jvm
