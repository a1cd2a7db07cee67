#include "profilers/jvm/array_clearing.h"

#include <map>

namespace whyslow::jvm {
namespace {

// Bytes a nanosecond, into pages that must first be faulted in, and into the cache.
constexpr double kSlowestClearing = 1;
constexpr double kFastestClearing = 100;

// The innermost method that was not inlined, and its caller's stack.
using CompiledMethod = std::pair<StackId, StringId>;

StringId method_at(const Trace& trace, StackId stack) {
  return trace.stacks.frame(trace.stacks.node(stack).frame).function;
}

// JDK 11 marks no frame as inlined, so the compiler's record is asked too.
bool is_inlined(const Trace& trace, StackId caller, const Frame& frame) {
  if (frame.inlined || caller == StackId::root) return frame.inlined;
  const auto calls = trace.compilations.optimised_calls_from(method_at(trace, caller));
  return calls.contains(frame.function) && calls.at(frame.function).inlined;
}

CompiledMethod compiled_method_of(const Trace& trace, StackId stack) {
  while (stack != StackId::root) {
    const auto [caller, frame] = trace.stacks.node(stack);
    if (!is_inlined(trace, caller, trace.stacks.frame(frame))) return {caller, trace.stacks.frame(frame).function};
    stack = caller;
  }
  return {};
}

// The part of the stack that is right, where its time may be that of clearing. `cleared` has bytes by stack.
std::optional<StackId> certain_part(Trace& trace, StackId stack, double time_ns,
                                    const std::map<StackId, double>& cleared) {
  std::optional<StackId> certain;
  for (const auto& [allocator, bytes] : cleared) {
    if (trace.function_of(allocator) == trace.function_of(stack)) return std::nullopt;
    if (bytes / kFastestClearing <= time_ns && time_ns <= bytes / kSlowestClearing)
      certain = trace.shared_part(certain.value_or(stack), allocator);
  }
  return certain;
}

}  // namespace

void doubt_samples_of_clearing(Trace& trace) {
  std::map<StackId, double> bytes_by_stack;
  std::map<std::pair<StackId, std::uint32_t>, std::vector<StackSample*>> at_bytecode;
  for (Thread& thread : trace.threads) {
    for (const Allocation& made : thread.allocations) {
      if (made.is_cleared_inline) bytes_by_stack[made.stack] += made.bytes;
    }
    for (StackSample& sample : thread.in_java) at_bytecode[{sample.stack, sample.bytecode}].push_back(&sample);
  }
  std::map<CompiledMethod, std::map<StackId, double>> cleared;
  for (const auto& [stack, bytes] : bytes_by_stack) {
    if (stack != StackId::root && !trace.compilations.makes_copies(trace.stacks, method_at(trace, stack)))
      cleared[compiled_method_of(trace, stack)][stack] = bytes;
  }
  for (const auto& [place, samples] : at_bytecode) {
    const auto allocators = cleared.find(compiled_method_of(trace, place.first));
    if (allocators == cleared.end()) continue;
    const double time_ns = trace.tick_ns * static_cast<double>(samples.size());
    const auto certain = certain_part(trace, place.first, time_ns, allocators->second);
    if (!certain) continue;
    for (StackSample* sample : samples) *sample = {.time = sample->time, .stack = *certain, .is_in_doubt = true};
  }
}

}  // namespace whyslow::jvm
