#include "profilers/wall/peers.h"

#include <fmt/core.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "profilers/recording/clock.h"
#include "support/files.h"

namespace whyslow::profilers {
namespace {

// One end of a connection is a port of this machine, or the inode of a Unix socket.
using Endpoint = std::pair<int, std::uint64_t>;  // With its protocol.
constexpr Endpoint kOtherMachine{-1, 1};

struct Connection {
  std::uint64_t inode;
  Endpoint near, far;  // The far number is 0 where it is not connected.
  bool listens;
};

// See sock_diag(7). It hands over nothing where the kernel lacks that.
template <typename Query, typename Handle>
void list_sockets(const Query& query, Handle handle) {
  const Descriptor kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const struct {
    nlmsghdr header;
    Query query;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
            query};
  if (send(kernel.get(), &request, sizeof request, 0) < 0) return;
  alignas(nlmsghdr) char reply[32 << 10];
  for (ssize_t left = 0; (left = recv(kernel.get(), reply, sizeof reply, 0)) > 0;) {
    for (auto* message = reinterpret_cast<nlmsghdr*>(reply); NLMSG_OK(message, left);
         message = NLMSG_NEXT(message, left)) {
      if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY) return;
      handle(static_cast<const char*>(NLMSG_DATA(message)), NLMSG_PAYLOAD(message, 0));
    }
  }
}

bool stays_on_this_machine(const inet_diag_msg& socket) {
  const auto& far = socket.id.idiag_dst;
  const bool is_mapped = socket.idiag_family == AF_INET6 && far[0] == 0 && far[1] == 0 && ntohl(far[2]) == 0xffff;
  const std::uint32_t version4 = socket.idiag_family == AF_INET ? far[0] : is_mapped ? far[3] : 0;
  return ntohl(version4) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ||
         std::memcmp(far, socket.id.idiag_src, sizeof far) == 0;
}

std::vector<Connection> list_connections() {
  constexpr std::uint32_t kLiveStates = ~(1U << TCP_TIME_WAIT);
  std::vector<Connection> all;
  for (const std::uint8_t family : {AF_INET, AF_INET6}) {
    for (const std::uint8_t protocol : {IPPROTO_TCP, IPPROTO_UDP}) {
      const inet_diag_req_v2 query{.sdiag_family = family, .sdiag_protocol = protocol, .idiag_states = kLiveStates};
      list_sockets(query, [&](const char* bytes, std::size_t) {
        const auto& socket = *reinterpret_cast<const inet_diag_msg*>(bytes);
        const bool is_local = socket.id.idiag_dport == 0 || stays_on_this_machine(socket);
        all.push_back({socket.idiag_inode,
                       {protocol, socket.id.idiag_sport},
                       is_local ? Endpoint{protocol, socket.id.idiag_dport} : kOtherMachine,
                       socket.idiag_state == TCP_LISTEN});
      });
    }
  }
  const unix_diag_req query{.sdiag_family = AF_UNIX, .udiag_states = kLiveStates, .udiag_show = UDIAG_SHOW_PEER};
  list_sockets(query, [&](const char* bytes, std::size_t size) {
    const auto& socket = *reinterpret_cast<const unix_diag_msg*>(bytes);
    std::uint32_t peer = 0;
    auto left = static_cast<int>(size - sizeof socket);
    for (const auto* field = reinterpret_cast<const rtattr*>(&socket + 1); RTA_OK(field, left);
         field = RTA_NEXT(field, left)) {
      if (field->rta_type == UNIX_DIAG_PEER) std::memcpy(&peer, RTA_DATA(field), sizeof peer);
    }
    all.push_back({socket.udiag_ino, {0, socket.udiag_ino}, {0, peer}, socket.udiag_state == TCP_LISTEN});
  });
  return all;
}

// 0 for anything else.
std::uint64_t socket_inode(const std::string& link) {
  struct stat file {};
  return stat(link.c_str(), &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

}  // namespace

void Peers::survey(const std::map<pid_t, Task>& own, const std::set<pid_t>& partners) {
  constexpr std::uint64_t kPauseOverWork = 20;  // A benchmark may open a new connection for every request.
  const std::uint64_t before = now_ns(CLOCK_THREAD_CPUTIME_ID);
  absl::flat_hash_map<std::uint64_t, Peer> holders;
  const auto add_sockets_of = [&](pid_t pid, Peer holder) {
    std::error_code gone;
    for (fs::directory_iterator link(fmt::format("/proc/{}/fd", pid), gone), end; link != end; link.increment(gone)) {
      if (const std::uint64_t inode = socket_inode(link->path())) holders[inode] = holder;
    }
  };
  for (const pid_t pid : partners) add_sockets_of(pid, Peer::partner);
  for (const auto& [tid, task] : own) {
    if (tid == task.pid) add_sockets_of(tid, Peer::none);
  }

  const std::vector<Connection> connections = list_connections();
  absl::flat_hash_map<Endpoint, Peer> ends;
  for (const Connection& connection : connections) {
    if (const auto holder = holders.find(connection.inode); holder != holders.end())
      ends[connection.near] = holder->second;
  }
  by_inode_.clear();
  for (const Connection& connection : connections) {
    if (!holders.contains(connection.inode)) continue;
    const auto end = ends.find(connection.far);
    // A datagram socket names no peer, and neither does a Unix one until it is accepted.
    const Peer unnamed = connection.listens || partners.empty() ? Peer::none : Peer::partner;
    by_inode_[connection.inode] = connection.far.second == 0 ? unnamed : end != ends.end() ? end->second : Peer::unseen;
  }
  next_survey_ = now_ns() + kPauseOverWork * (now_ns(CLOCK_THREAD_CPUTIME_ID) - before);
}

Peer Peers::of(const BlockedCall& call, const Task& waiter, const std::map<pid_t, Task>& own,
               const std::set<pid_t>& partners) {
  constexpr std::uint64_t kAnswerLifeNs = 20'000'000;  // Spares reading a large poll set at each look.
  Answer& answer = latest_[waiter.tid];
  const std::uint64_t now = now_ns();
  if (answer.awaited == call.arguments[0] && now < answer.good_until) return answer.peer;

  std::vector<std::uint64_t> inodes;
  for (const int descriptor : awaited_descriptors(call, waiter)) {
    if (const std::uint64_t inode = socket_inode(waiter.file(fmt::format("fd/{}", descriptor))))
      inodes.push_back(inode);
  }
  const auto is_known = [&](std::uint64_t inode) { return by_inode_.contains(inode); };
  // An end that no profiled process held may have reached one since.
  const auto is_settled = [&](std::uint64_t inode) { return is_known(inode) && by_inode_.at(inode) != Peer::unseen; };
  if (!std::ranges::all_of(inodes, is_settled) && now >= next_survey_) survey(own, partners);
  // A connection that is too new or too brief to be known is taken to be like the one before.
  const Peer likely = inodes.empty()                               ? Peer::none
                      : partners.empty() || answer.good_until != 0 ? answer.peer
                                                                   : Peer::partner;
  answer = {std::ranges::any_of(inodes, is_known) ? Peer::none : likely, call.arguments[0], now + kAnswerLifeNs};
  for (const std::uint64_t inode : inodes) {
    if (is_known(inode)) answer.peer = std::max(answer.peer, by_inode_.at(inode));
  }
  return answer.peer;
}

}  // namespace whyslow::profilers
