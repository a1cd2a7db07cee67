#pragma once

#include <vector>

#include "collectors/unwind/address_space.h"
#include "collectors/unwind/architecture.h"
#include "collectors/unwind/stack_memory.h"

namespace whyslow::unwind {

inline constexpr std::size_t kMaxFrames = 16384;

struct CallStack {
  enum class End { complete, cut, unmapped_code };
  std::vector<Location> frames;  // Innermost first. A return address has been moved back into its call.
  End end = End::cut;

  bool complete() const { return end == End::complete; }
};

// Needs the program counter and the stack pointer. An unknown frame pointer is searched for on the stack.
// `stack` is an argument so that its memory serves many samples.
void walk(const AddressSpace& space, const Registers& registers, const StackMemory& memory, CallStack& stack);

}  // namespace whyslow::unwind
