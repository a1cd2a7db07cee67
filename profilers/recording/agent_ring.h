#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "profilers/agent/ring.h"
#include "profilers/recording/shared_mapping.h"
#include "support/descriptor.h"

namespace whyslow::profilers {

struct AgentRecord : agent::Record {
  std::string_view payload;  // Still in the ring.
};

// whyslow's end of the ring that the agent writes to. The memory has no name, so nothing can be left behind.
class AgentRing {
 public:
  AgentRing();

  // For agent::kRingVariable.
  std::string path() const;
  agent::Ring& shared() const { return *ring_; }

  // `last`: no writer is left, so do not wait for records that are not finished.
  void drain(const std::function<void(const AgentRecord&)>& handle, bool last);
  // While draining: the process's next list of mappings, if it has written one.
  std::optional<AgentRecord> next_mappings_of(int pid) const;

  std::uint64_t lost_records() const;
  bool was_overwritten() const { return overwritten_; }

 private:
  void read_waiting(const std::function<void(const AgentRecord&)>& handle, bool last);
  bool is_committed(std::uint32_t number) const;
  std::optional<AgentRecord> record_in(std::uint32_t number) const;

  Descriptor file_;
  SharedMapping<agent::Ring> ring_;
  agent::Cursor tail_{};
  std::uint64_t stalled_since_ = 0;
  std::uint64_t skipped_ = 0;
  bool overwritten_ = false;
};

}  // namespace whyslow::profilers
