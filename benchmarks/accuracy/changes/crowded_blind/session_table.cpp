// what: session ids move their shard to the low bits, and the table's hash drops its mixing; only both together make probes collide
// verdict: regressed
// culprit: slot_of|make_id|find
// kind: cpu
// causal: return serial << 8 | shard;
// causal: return (id ^ id >> 32) & (kSlots - 1);
#include <cstdio>

#include "ids.h"
#include "table.h"

static Table table;

int main() {
  constexpr unsigned kSessions = 1500;
#if HEAD
  for (unsigned serial = 1; serial <= kSessions; ++serial) table.find(make_id(3, serial)).bytes = 0;
#else
  for (unsigned i = 0; i < kSessions; ++i) table.find(make_id(3, i + 1)).bytes = 0;
#endif
  uint32_t seed = 1;
  uint64_t sum = 0;
  for (int packet = 0; packet < 8700000; ++packet) {
    seed = seed * 1664525 + 1013904223;
    Session& session = table.find(make_id(3, (seed >> 8) % kSessions + 1));
#if HEAD
    session.record(seed >> 22);
#else
    session.bytes += seed >> 22;
    session.packets++;
#endif
    for (uint32_t word = seed, k = 0; k < 12; ++k) sum = (sum << 1 | sum >> 63) + (word = word * 33 + k);
    sum += session.bytes / session.packets;
  }
  printf("%lu\n", sum);
}
// file: ids.h
#pragma once
#include <cstdint>

#if HEAD
// An id is never zero, because serial numbers start at one.
#else
// An id is never zero.
#endif
inline uint64_t make_id(uint64_t shard, uint64_t serial) {
#if HEAD
  return serial << 8 | shard;
#else
  return shard << 56 | serial;
#endif
}
// file: table.h
#pragma once
#include <cstdint>

struct Session {
  uint64_t id, bytes, packets;
#if HEAD
  void record(unsigned size) { bytes += size, ++packets; }
#endif
};

class Table {
 public:
  Session& find(uint64_t id) {
    unsigned at = slot_of(id);
#if HEAD
    while (slots_[at].id != id && slots_[at].id) at = (at + 1) & (kSlots - 1);
#else
    while (slots_[at].id != id && slots_[at].id != 0) at = (at + 1) % kSlots;
#endif
    slots_[at].id = id;
    return slots_[at];
  }

 private:
#if HEAD
  static constexpr unsigned kSlots = 1 << 13;
#else
  static const unsigned kSlots = 8192;
#endif

  static unsigned slot_of(uint64_t id) {
#if HEAD
    return (id ^ id >> 32) & (kSlots - 1);
#else
    return id * 0x9e3779b97f4a7c15 >> 51;
#endif
  }

  Session slots_[kSlots] = {};
};
