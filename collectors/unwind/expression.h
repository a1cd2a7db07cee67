#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <span>

#include "collectors/unwind/architecture.h"
#include "collectors/unwind/stack_memory.h"

namespace whyslow::unwind {

struct ExpressionResult {
  std::uint64_t number;
  bool is_value;  // Not the address of the value.
};

// Evaluates the DWARF operations that call frame information uses: in signal frames, PLT stubs and realigned frames.
// libdw has an evaluator, but only inside its own unwinder.
std::optional<ExpressionResult> evaluate(std::span<const Dwarf_Op> operations, const Registers& registers,
                                         const StackMemory& memory, std::uint64_t frame_address);

}  // namespace whyslow::unwind
