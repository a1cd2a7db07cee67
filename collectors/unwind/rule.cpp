#include "collectors/unwind/rule.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <span>

#include "collectors/unwind/expression.h"

namespace whyslow::unwind {
namespace {

// Where a register of the caller is; no operations when it is unchanged or undefined.
class RegisterPlace {
 public:
  RegisterPlace(Dwarf_Frame* frame, int number) {
    if (dwarf_frame_register(frame, number, storage_, &first_, &count_) != 0) count_ = 0;
  }
  RegisterPlace(const RegisterPlace&) = delete;
  RegisterPlace& operator=(const RegisterPlace&) = delete;

  std::span<const Dwarf_Op> operations() const { return {first_, count_}; }
  bool is_undefined() const { return count_ == 0 && first_ != nullptr; }

 private:
  Dwarf_Op storage_[3]{};
  Dwarf_Op* first_ = nullptr;
  size_t count_ = 0;
};

std::span<const Dwarf_Op> frame_address_of(Dwarf_Frame* frame) {
  Dwarf_Op* first = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &first, &count) != 0) return {};
  return {first, count};
}

Step follow_frame_pointer(Registers& registers, const StackMemory& memory) {
  if (!registers.has(kFramePointer)) return Step::needs_frame_pointer;
  const std::uint64_t record = registers.values[kFramePointer];
  if (record < registers.sp() || record % sizeof record != 0) return Step::failed;
  const auto next_record = memory.read(record);
  const auto return_address = memory.read(record + sizeof record);
  if (!next_record || !return_address) return Step::failed;
  registers.known = 0;
  registers.set(kFramePointer, *next_record);
  registers.set(kProgramCounter, plain_code_address(*return_address));
  registers.set(kStackPointer, record + 2 * sizeof record);
  return Step::moved;
}

}  // namespace

Rule Rule::at_entry() {
  Rule rule(Kind::offsets);
  rule.frame_base_ = kStackPointer;
  rule.frame_offset_ = kBytesPushedByCall;
  rule.saved_at_ = {kBytesPushedByCall == 0 ? kUnchanged : -kBytesPushedByCall, kUnchanged, kUnchanged};
  return rule;
}

Rule::Rule(Dwarf_Frame* frame) : frame_(frame) {
  dwarf_frame_info(frame, nullptr, nullptr, &signal_frame_);
  if (RegisterPlace(frame, kReturnAddress).is_undefined()) {
    kind_ = Kind::outermost;
  } else if (signal_frame_ || !reduce_to_offsets(frame)) {
    kind_ = Kind::expressions;
    return;
  }
  frame_.reset();
}

bool Rule::reduce_to_offsets(Dwarf_Frame* frame) {
  const auto address = frame_address_of(frame);
  if (address.size() != 1 || address[0].atom != DW_OP_bregx || address[0].number >= kRegisterCount) return false;
  frame_base_ = address[0].number;
  frame_offset_ = static_cast<std::int32_t>(address[0].number2);
  for (size_t at = 0; at < kTracked.size(); ++at) {
    const RegisterPlace place(frame, kTracked[at]);
    const auto operations = place.operations();
    saved_at_[at] = kUnchanged;
    if (operations.empty()) continue;
    if (operations.size() > 2 || operations[0].atom != DW_OP_call_frame_cfa) return false;
    if (operations.size() == 2 && operations[1].atom != DW_OP_plus_uconst) return false;
    saved_at_[at] = operations.size() == 2 ? static_cast<std::int32_t>(operations[1].number) : 0;
  }
  return true;
}

Step Rule::apply(Registers& registers, const StackMemory& memory) const {
  switch (kind_) {
    case Kind::offsets:
      return apply_offsets(registers, memory);
    case Kind::expressions:
      return apply_expressions(registers, memory);
    case Kind::frame_pointer:
      return follow_frame_pointer(registers, memory);
    case Kind::outermost:
      break;
  }
  return Step::outermost;
}

Step Rule::apply_offsets(Registers& registers, const StackMemory& memory) const {
  if (!registers.has(frame_base_)) return frame_base_ == kFramePointer ? Step::needs_frame_pointer : Step::failed;
  const std::uint64_t frame_address = registers.values[frame_base_] + frame_offset_;
  if (frame_address < registers.sp()) return Step::failed;
  for (size_t at = 0; at < kTracked.size(); ++at) {
    const std::uint64_t slot = frame_address + saved_at_[at];
    // In an epilogue the rule still names slots that were popped. Those registers hold their values again.
    if (saved_at_[at] == kUnchanged || slot < registers.sp()) continue;
    if (const auto value = memory.read(slot)) {
      registers.set(kTracked[at], *value);
    } else {
      registers.forget(kTracked[at]);
    }
  }
  if (!registers.has(kReturnAddress)) return saved_at_[0] == kUnchanged ? Step::needs_frame_pointer : Step::failed;
  const std::uint64_t return_address = plain_code_address(registers.values[kReturnAddress]);
  registers.forget(kReturnAddress);
  registers.set(kProgramCounter, return_address);
  registers.set(kStackPointer, frame_address);
  return Step::moved;
}

Step Rule::apply_expressions(Registers& registers, const StackMemory& memory) const {
  const auto frame_address = evaluate(frame_address_of(frame_.get()), registers, memory, 0);
  if (!frame_address) return registers.has(kFramePointer) ? Step::failed : Step::needs_frame_pointer;
  Registers caller = registers;
  caller.set(kStackPointer, frame_address->number);
  for (int number = 0; number < kRegisterCount; ++number) {
    const RegisterPlace place(frame_.get(), number);
    if (place.operations().empty()) continue;
    const auto where = evaluate(place.operations(), registers, memory, frame_address->number);
    const auto value = !where ? std::nullopt : where->is_value ? where->number : memory.read(where->number);
    value ? caller.set(number, *value) : caller.forget(number);
  }
  if (!caller.has(kReturnAddress) || !caller.has(kStackPointer)) return Step::failed;
  caller.set(kProgramCounter, plain_code_address(caller.values[kReturnAddress]));
  registers = caller;
  return Step::moved;
}

}  // namespace whyslow::unwind
