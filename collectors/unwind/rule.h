#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "collectors/unwind/architecture.h"
#include "collectors/unwind/stack_memory.h"

struct Dwarf_Frame_s;

namespace whyslow::unwind {

enum class Step { moved, outermost, failed, needs_frame_pointer };

// How to get from a frame to its caller, at one address. Nearly always that is a few offsets.
class Rule {
 public:
  // For code without call frame information.
  static Rule by_frame_pointer() { return Rule(Kind::frame_pointer); }
  // For code that has put nothing on the stack since it was called.
  static Rule at_entry();
  static Rule outermost() { return Rule(Kind::outermost); }
  // Takes ownership of what dwarf_cfi_addrframe returned.
  explicit Rule(Dwarf_Frame_s* frame);

  Step apply(Registers& registers, const StackMemory& memory) const;
  bool is_guess() const { return kind_ == Kind::frame_pointer; }
  // The caller was interrupted, so its address is not a return address.
  bool is_signal_frame() const { return signal_frame_; }

 private:
  enum class Kind : std::uint8_t { offsets, expressions, frame_pointer, outermost };
  static constexpr std::array kTracked{kReturnAddress, kFramePointer, kSpareBase};
  static constexpr std::int32_t kUnchanged = INT32_MIN;
  struct Free {
    void operator()(void* frame) const { std::free(frame); }
  };

  explicit Rule(Kind kind) : kind_(kind) {}
  bool reduce_to_offsets(Dwarf_Frame_s* frame);
  Step apply_offsets(Registers& registers, const StackMemory& memory) const;
  Step apply_expressions(Registers& registers, const StackMemory& memory) const;

  Kind kind_ = Kind::offsets;
  bool signal_frame_ = false;
  std::uint8_t frame_base_ = 0;  // The canonical frame address is this register plus frame_offset_.
  std::int32_t frame_offset_ = 0;
  std::array<std::int32_t, kTracked.size()> saved_at_{};  // From the canonical frame address.
  std::unique_ptr<Dwarf_Frame_s, Free> frame_;            // Kind::expressions only.
};

}  // namespace whyslow::unwind
