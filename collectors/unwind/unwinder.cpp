#include "collectors/unwind/unwinder.h"

#include <algorithm>

namespace whyslow::unwind {
namespace {

using End = CallStack::End;

class Walker {
 public:
  Walker(const AddressSpace& space, const StackMemory& memory, std::vector<Location>& frames)
      : space_(space), memory_(memory), frames_(frames) {}

  End walk_from(Registers registers, bool at_return_address) {
    while (frames_.size() < kMaxFrames) {
      if (registers.pc() == 0 && at_return_address) return End::complete;
      const Location here = space_.find_code(registers.pc() - (at_return_address ? 1 : 0));
      if (here.module == nullptr) return End::unmapped_code;
      frames_.push_back(here);
      if (!at_return_address && walks_as_bare_code(here, registers)) return End::complete;
      const Rule& rule = here.module->rule_at(here.address);
      const std::uint64_t pc = registers.pc(), sp = registers.sp();
      const Step step = rule.apply(registers, memory_);
      if (step == Step::outermost) return End::complete;
      if (step == Step::needs_frame_pointer) return walk_by_search(here, registers);
      if (step == Step::failed || (registers.pc() == pc && registers.sp() == sp)) return End::cut;
      at_return_address = !rule.is_signal_frame();
    }
    return End::cut;
  }

 private:
  static constexpr std::uint64_t kSearchBytes = 256 << 10;
  static constexpr std::uint64_t kLookFurtherBytes = 4096;
  static constexpr int kMaxGuesses = 16;
  enum class Fit { none, other_function, possible, exact };

  // Some code has neither call frame information nor a frame: the PLT stubs of lld and mold, libc's clone, and simple
  // assembly. It is known by a return address just where the call left it, from which the walk reaches the entry.
  bool walks_as_bare_code(const Location& here, Registers registers) {
    constexpr std::uint64_t kAlignmentAtCall = 16;
    if (here.module->kind() != Module::Kind::file || !here.module->rule_at(here.address).is_guess()) return false;
    if (Rule::at_entry().apply(registers, memory_) != Step::moved || registers.sp() % kAlignmentAtCall != 0 ||
        fit_of(registers.pc(), here) == Fit::none || ++guesses_ > kMaxGuesses) {
      return false;
    }
    const size_t known_frames = frames_.size();
    if (walk_from(registers, true) == End::complete) return true;
    frames_.resize(known_frames);
    return false;
  }

  // How well a return address fits a frame of the function that starts at `callee`.
  Fit fit_of(std::uint64_t return_address, const Location& callee) const {
    const Location caller = space_.find_code(plain_code_address(return_address));
    if (caller.module == nullptr) return Fit::none;
    const CallSite call = caller.module->call_before(caller.address);
    if (call.kind == CallSite::Kind::none) return Fit::none;
    if (call.kind == CallSite::Kind::indirect || caller.module != callee.module) return Fit::possible;
    return caller.address + call.target_offset == callee.address ? Fit::exact : Fit::other_function;
  }

  // A blocked thread's frame pointer is not known. Its frame record is a saved frame pointer and a return address, but
  // so is each stale record that earlier calls left in unwritten parts of the frame. So prefer a record whose call
  // leads to this very function, and accept only one from which the walk reaches the thread's entry.
  End walk_by_search(const Location& here, const Registers& registers) {
    const Location function{here.module, here.module->start_of_function_at(here.address).value_or(0)};
    const size_t known_frames = frames_.size();
    std::uint64_t limit = registers.sp() + kSearchBytes;
    std::vector<Location> best;
    Fit best_fit = Fit::none;
    std::uint64_t outer_record = 0;
    for (std::uint64_t record = registers.sp(); record < limit && best_fit != Fit::exact; record += 8) {
      const auto return_address = memory_.read(record + 8);
      if (!return_address) break;
      const Fit fit = fit_of(*return_address, function);
      if (fit <= best_fit || guesses_ >= (fit == Fit::exact ? 2 : 1) * kMaxGuesses) continue;
      // Records further up the chain of a fitting one belong to its callers.
      if (fit != Fit::exact && best_fit != Fit::none && record >= outer_record) continue;
      ++guesses_;
      if (walk_from(caller_of(here, registers, record), true) == End::complete) {
        best.assign(frames_.begin() + known_frames, frames_.end());
        best_fit = fit;
        outer_record = memory_.read(record).value_or(0);
        if (fit == Fit::possible) limit = std::min(limit, record + kLookFurtherBytes);
      }
      frames_.resize(known_frames);
    }
    frames_.insert(frames_.end(), best.begin(), best.end());
    return best_fit == Fit::none ? End::cut : End::complete;
  }

  Registers caller_of(const Location& here, Registers registers, std::uint64_t record) const {
    registers.set(kFramePointer, record);
    if (here.module->rule_at(here.address).apply(registers, memory_) == Step::moved) return registers;
    if (Rule::by_frame_pointer().apply(registers, memory_) != Step::moved) registers.set(kProgramCounter, 1);
    return registers;
  }

  const AddressSpace& space_;
  const StackMemory& memory_;
  std::vector<Location>& frames_;
  int guesses_ = 0;
};

}  // namespace

void walk(const AddressSpace& space, const Registers& registers, const StackMemory& memory, CallStack& stack) {
  stack.frames.clear();
  const bool can_start = registers.has(kProgramCounter) && registers.has(kStackPointer);
  stack.end = can_start ? Walker(space, memory, stack.frames).walk_from(registers, false) : End::cut;
}

}  // namespace whyslow::unwind
