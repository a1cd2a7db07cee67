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
      if (!client.compilation) return !answer(client, packet);
      end(client, packet);
      return true;
    });
    if (sources[1].revents == 0) continue;
    if (Descriptor accepted(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)); accepted) {
      clients_.push_back({std::move(accepted)});
    }
  }
  for (const Client& client : clients_) {
    if (client.compilation) end(client, {});
  }
}

bool CompileServer::answer(Client& client, std::string_view packet) {
  client.compilation = Compilation::parse(packet);
  if (!client.compilation) return false;
  client.trace_file = scratch_ / std::to_string(++requests_);
  client.started = std::chrono::system_clock::now();
  const auto restored = cache_.restore(*client.compilation);
  if (!restored && !std::ofstream(client.trace_file)) return false;
  if (restored && !restored->warnings.empty()) {
    std::ofstream(client.trace_file.string() + WHYSLOW_ERRORS_SUFFIX) << restored->warnings;
  }
  const std::string reply = static_cast<char>(restored ? kRestored : kCompile) + client.trace_file.string();
  send(client.socket.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
  if (restored) {
    for (const auto& [kind, path] : restored->accesses) trace_.add(kind, client.compilation->job, path);
    return false;
  }
  ++counts_.compiled;
  counts_.most_at_once = std::max(counts_.most_at_once, clients_.size());
  return true;
}

void CompileServer::end(const Client& client, std::string_view message) {
  const std::vector<Access> accesses = read_accesses(client.trace_file);
  for (const auto& [kind, path] : accesses) trace_.add(kind, client.compilation->job, path);
  counts_.compiling += std::chrono::system_clock::now() - client.started;
  if (message.starts_with(kFailed)) ++counts_.failed;
  if (message.starts_with(kSucceeded)) {
    const std::string warnings = try_read_file(client.trace_file.string() + WHYSLOW_ERRORS_SUFFIX).value_or("");
    cache_.store(*client.compilation, client.started, accesses, warnings);
  }
  unlink(client.trace_file.c_str());
}

}  // namespace whyslow::revisions
