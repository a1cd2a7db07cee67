// what: the blocklist is sorted at load and searched by bisection; undoing only the sort changes the output
// verdict: improved
// culprit: is_blocked
// kind: cpu
// causal: std::binary_search(
#include <algorithm>
#include <cstdio>
#include <vector>

struct Packet { unsigned source, port, length; };
#if HEAD
struct Counters { long dropped = 0, accepted = 0, bytes = 0; };
#else
struct Counters { long dropped = 0, passed = 0, bytes = 0; };
#endif
struct Firewall { std::vector<unsigned> blocked; bool open_ports[1024] = {}; };

static unsigned seed = 23;
static unsigned next() { return (seed = seed * 1664525 + 1013904223) >> 8; }

Firewall load_rules() {
  Firewall wall;
  for (int i = 0; i < 600; ++i) wall.blocked.push_back(next() % 20000);
#if HEAD
  std::sort(wall.blocked.begin(), wall.blocked.end());
#endif
  for (int port = 0; port < 1024; ++port) wall.open_ports[port] = port % 7 != 0;
  return wall;
}

bool is_blocked(const Firewall& wall, unsigned address) {
#if HEAD
  return std::binary_search(wall.blocked.begin(), wall.blocked.end(), address);
#else
  return std::find(wall.blocked.begin(), wall.blocked.end(), address) != wall.blocked.end();
#endif
}

static unsigned header_checksum(const Packet& packet) {
  unsigned sum = packet.source + packet.port + packet.length;
#if HEAD
  sum = (sum & 0xffff) + (sum >> 16);
  sum = (sum & 0xffff) + (sum >> 16);
#else
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
#endif
  return ~sum & 0xffff;
}

void filter(const Firewall& wall, const Packet& packet, Counters& counters) {
#if HEAD
  const bool closed = !wall.open_ports[packet.port];
  if (closed || is_blocked(wall, packet.source)) {
#else
  if (!wall.open_ports[packet.port] || is_blocked(wall, packet.source)) {
#endif
    ++counters.dropped;
    return;
  }
#if HEAD
  ++counters.accepted;
#else
  ++counters.passed;
#endif
  counters.bytes += packet.length + header_checksum(packet) % 2;
}

int main() {
#if HEAD
  const Firewall wall = load_rules();
#else
  Firewall wall = load_rules();
#endif
  Counters counters;
  for (int i = 0; i < 1900000; ++i) {
    Packet packet{next() % 20000, next() % 1024, 40 + next() % 1460};
    filter(wall, packet, counters);
  }
#if HEAD
  printf("%ld %ld %ld\n", counters.dropped, counters.accepted, counters.bytes);
#else
  printf("%ld %ld %ld\n", counters.dropped, counters.passed, counters.bytes);
#endif
}
