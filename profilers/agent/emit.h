#pragma once

#include <cstddef>
#include <string_view>

#include "profilers/agent/ring.h"

// Writing records. All of it is safe in a signal handler, needs little stack and never waits.
namespace whyslow::agent {

// The part of a record that its source fills in.
struct Event {
  RecordKind kind;
  LockType lock_type;
  std::uint64_t subject;
  std::uint64_t weight;
  std::uint64_t amount;
};

void emit(const Event& event, std::string_view payload = {});
// With the stack of an interrupted context, or with the caller's own.
void emit_with_stack(const Event& event, const ucontext_t& context);
void emit_with_stack(const Event& event);
void emit_mappings(const Event& event);
// Before code is unmapped: whyslow may not yet have read the samples that need it.
void emit_mappings_if_needed();

bool ring_is_filling_up();

// Not through mmap, which is wrapped. Null when it fails.
void* map_memory(std::size_t bytes, int flags, int file = -1);
void unmap_memory(void* memory, std::size_t bytes);

}  // namespace whyslow::agent
