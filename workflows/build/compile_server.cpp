#include "workflows/build/compile_server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "support/failure.h"

namespace whyslow::revisions {

CompileServer::CompileServer(fs::path scratch, ObjectCache& cache, Trace& trace)
    : scratch_(std::move(scratch)),
      scratch_descriptor_(open(scratch_.c_str(), O_PATH | O_CLOEXEC)),
      cache_(cache),
      trace_(trace),
      listener_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)),
      stop_(eventfd(0, EFD_CLOEXEC)) {
  sockaddr_un name{.sun_family = AF_UNIX};
  address().copy(name.sun_path, sizeof name.sun_path - 1);
  if (!stop_ || bind(listener_.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    throw system_failure("create a socket in " + scratch_.string(), "Set TMPDIR to a local folder.");
  }
  thread_ = std::thread(&CompileServer::serve, this);
}

// An address holds 107 bytes, which TMPDIR alone may pass.
std::string CompileServer::address() const {
  return fmt::format("/proc/{}/fd/{}/socket", getpid(), scratch_descriptor_.get());
}

CompileServer::Counts CompileServer::finish() {
  eventfd_write(stop_.get(), 1);
  if (thread_.joinable()) thread_.join();
  return counts_;
}

void CompileServer::serve() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);  // They must wake the main thread.
  for (std::string packet;;) {
    std::vector<pollfd> sources{{stop_.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
    for (const Client& client : clients_) sources.push_back({client.socket.get(), POLLIN, 0});
    poll(sources.data(), sources.size(), -1);
    if (sources[0].revents != 0) break;
    auto source = sources.begin() + 2;
    clients_.remove_if([&](Client& client) {
      if (source++->revents == 0) return false;
      packet.resize(std::max<ssize_t>(0, recv(client.socket.get(), nullptr, 0, MSG_PEEK | MSG_TRUNC)));
      recv(client.socket.get(), packet.data(), packet.size(), 0);
      return !receive(client, packet);
    });
    if (sources[1].revents == 0) continue;
    if (Descriptor accepted(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)); accepted) {
      clients_.push_back({std::move(accepted)});
    }
  }
  for (const Client& client : clients_) {
    if (client.awaited != Client::Step::request) end(client, {});
  }
}

void CompileServer::Client::tell(CompileMessage message, const std::string& command) const {
  const std::string packet = static_cast<char>(message) + trace_file.string() + '\0' + command;
  // A client that gets no answer compiles by itself.
  if (send(socket.get(), packet.data(), packet.size(), MSG_NOSIGNAL) < 0) shutdown(socket.get(), SHUT_RDWR);
}

bool CompileServer::receive(Client& client, std::string_view packet) {
  using Step = Client::Step;
  if (client.awaited == Step::request) return answer_request(client, packet);
  const bool succeeded = packet.starts_with(kSucceeded);
  const bool has_object = succeeded && client.awaited == Step::launcher;
  if (client.awaited == Step::compiler || has_object || packet.empty()) {
    end(client, packet);
    if (has_object) client.tell(kRestored);
    return false;
  }
  if (succeeded && start_launcher(client)) return true;
  // Whatever failed, the compiler alone says whether the source is at fault.
  std::error_code absent;
  fs::resize_file(client.trace_file, 0, absent);
  fs::remove(client.errors_file(), absent);
  client.awaited = Step::compiler;
  client.tell(kCompile);
  return true;
}

bool CompileServer::answer_request(Client& client, std::string_view packet) {
  auto compilation = packet.empty() ? std::nullopt : Compilation::parse(packet.substr(1));
  if (!compilation) return false;
  client.compilation = std::move(*compilation);
  client.trace_file = scratch_ / std::to_string(++requests_);
  client.started = std::chrono::system_clock::now();
  if (const auto restored = cache_.restore(client.compilation)) {
    if (!restored->warnings.empty()) std::ofstream(client.errors_file()) << restored->warnings;
    client.tell(kRestored);
    for (const auto& [kind, path] : restored->accesses) trace_.add(kind, client.compilation.job, path);
    return false;
  }
  if (packet.starts_with(kRestoreOnly) || !std::ofstream(client.trace_file)) return false;
  // What whyslow's own cache does not keep would only fill the user's.
  if (cache_.stores()) client.launched = LaunchedCompilation::of(client.compilation, client.trace_file);
  client.awaited = client.launched ? Client::Step::preprocessor : Client::Step::compiler;
  client.launched ? client.tell(kRun, client.launched->preprocessor().encode_command()) : client.tell(kCompile);
  ++counts_.compiled;
  const auto is_at_work = [](const Client& other) { return other.awaited != Client::Step::request; };
  counts_.most_at_once = std::max<size_t>(counts_.most_at_once, std::ranges::count_if(clients_, is_at_work));
  return true;
}

bool CompileServer::start_launcher(Client& client) try {
  const LaunchedCompilation& launched = client.launched.value();
  const std::vector<Access> accesses = launched.accesses();
  std::optional<std::string> preprocessed = launched.take_preprocessed(accesses);
  if (!preprocessed) return false;
  const std::string digest = cache_.digest_of_inputs(client.compilation, std::move(*preprocessed), accesses);
  client.awaited = Client::Step::launcher;
  client.tell(kRun, launched.launcher(digest).encode_command());
  return true;
} catch (const std::exception&) {
  return false;  // An input has gone.
}

void CompileServer::end(const Client& client, std::string_view message) {
  const std::vector<Access> accesses = client.launched && client.awaited == Client::Step::launcher
                                           ? client.launched->accesses()
                                           : read_accesses(client.trace_file);
  for (const auto& [kind, path] : accesses) trace_.add(kind, client.compilation.job, path);
  counts_.compiling += std::chrono::system_clock::now() - client.started;
  if (message.starts_with(kFailed)) ++counts_.failed;
  if (message.starts_with(kSucceeded)) {
    cache_.store(client.compilation, client.started, accesses, try_read_file(client.errors_file()).value_or(""));
  }
  unlink(client.trace_file.c_str());
}

}  // namespace whyslow::revisions
