#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Everything that unwinding needs to know of a processor. Registers go by their DWARF numbers. The agent includes this
// too, so it needs no library.
namespace whyslow::unwind {

#if defined(__x86_64__)

inline constexpr int kRegisterCount = 17;
inline constexpr int kStackPointer = 7, kFramePointer = 6, kProgramCounter = 16;
inline constexpr int kReturnAddress = 16;
inline constexpr int kSpareBase = 3;  // rbx, on which the loader bases the frames that it realigns.
inline constexpr int kBytesPushedByCall = 8;
inline constexpr std::array kSystemCallArguments{5, 4, 1, 10, 8, 9};
// Each register's number in perf_event's samples, and in a signal's context.
inline constexpr std::array<int, kRegisterCount> kPerfRegister{0,  3,  2,  1,  4,  5,  6,  7, 16,
                                                               17, 18, 19, 20, 21, 22, 23, 8};
inline constexpr std::array<int, kRegisterCount> kContextRegister{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                                  REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                                  REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
// The instructions that tell the processor of a busy wait.
using Pause = std::uint16_t;
inline constexpr std::array<Pause, 1> kPauses{0x90f3};

#elif defined(__aarch64__)

inline constexpr int kRegisterCount = 33;
inline constexpr int kStackPointer = 31, kFramePointer = 29, kProgramCounter = 32;
inline constexpr int kReturnAddress = 30;
inline constexpr int kSpareBase = 19;
inline constexpr int kBytesPushedByCall = 0;
inline constexpr std::array kSystemCallArguments{0, 1, 2, 3, 4, 5};
inline constexpr std::array<int, kRegisterCount> kPerfRegister{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                               11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                               22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
using Pause = std::uint32_t;
inline constexpr std::array<Pause, 3> kPauses{0xd503203f, 0xd503205f, 0xd5033fdf};  // YIELD, WFE and ISB.

#else
#error "whyslow supports x86-64 and aarch64"
#endif

struct Registers {
  std::array<std::uint64_t, kRegisterCount> values;
  std::uint64_t known = 0;

  bool has(std::uint64_t number) const { return number < kRegisterCount && (known >> number & 1) != 0; }
  void set(int number, std::uint64_t value) {
    values[number] = value;
    known |= std::uint64_t{1} << number;
  }
  void forget(int number) { known &= ~(std::uint64_t{1} << number); }
  std::uint64_t pc() const { return values[kProgramCounter]; }
  std::uint64_t sp() const { return values[kStackPointer]; }
};

// What the instruction before a return address calls.
struct CallSite {
  enum class Kind { none, direct, indirect } kind = Kind::none;
  std::int64_t target_offset = 0;  // From the return address.
};
using BytesBeforeReturn = std::array<std::uint8_t, 8>;

#if defined(__x86_64__)

inline void read_context(const ucontext_t& context, Registers& registers) {
  for (int number = 0; number < kRegisterCount; ++number) {
    registers.set(number, context.uc_mcontext.gregs[kContextRegister[number]]);
  }
}

[[gnu::always_inline]] inline void read_own_registers(Registers& registers) {
  std::uint64_t pc = 0, sp = 0, fp = 0, spare = 0;
  asm volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3"
               : "=a"(pc), "=c"(sp), "=d"(fp), "=S"(spare));
  registers.set(kProgramCounter, pc);
  registers.set(kStackPointer, sp);
  registers.set(kFramePointer, fp);
  registers.set(kSpareBase, spare);
}

inline std::uint64_t plain_code_address(std::uint64_t address) { return address; }

inline CallSite decode_call(const BytesBeforeReturn& code) {
  if (code[3] == 0xe8) {
    std::int32_t offset = 0;
    std::memcpy(&offset, &code[4], sizeof offset);
    return {CallSite::Kind::direct, offset};
  }
  for (const int length : {2, 3, 4, 6, 7}) {  // The forms of FF /2.
    if (code[8 - length] == 0xff && (code[9 - length] & 0x38) == 0x10) return {CallSite::Kind::indirect};
  }
  return {};
}

#else

inline void read_context(const ucontext_t& context, Registers& registers) {
  for (int number = 0; number < kStackPointer; ++number) registers.set(number, context.uc_mcontext.regs[number]);
  registers.set(kStackPointer, context.uc_mcontext.sp);
  registers.set(kProgramCounter, context.uc_mcontext.pc);
}

[[gnu::always_inline]] inline void read_own_registers(Registers& registers) {
  std::uint64_t saved[5];
  asm volatile("adr x9, .; mov x10, sp; stp x9, x10, [%1]; stp x29, x30, [%1, 16]; str x19, [%1, 32]"
               : "=m"(saved)
               : "r"(saved)
               : "x9", "x10");
  registers.set(kProgramCounter, saved[0]);
  registers.set(kStackPointer, saved[1]);
  registers.set(kFramePointer, saved[2]);
  registers.set(kReturnAddress, saved[3]);
  registers.set(kSpareBase, saved[4]);
}

// Without the pointer authentication code in the top bits.
inline std::uint64_t plain_code_address(std::uint64_t address) { return address & ((std::uint64_t{1} << 48) - 1); }

inline CallSite decode_call(const BytesBeforeReturn& code) {
  std::uint32_t instruction = 0;
  std::memcpy(&instruction, &code[4], sizeof instruction);
  if (instruction >> 26 == 0x25)
    return {CallSite::Kind::direct, (static_cast<std::int32_t>(instruction << 6) >> 4) - 4};
  if ((instruction & 0xfefff000) == 0xd63f0000) return {CallSite::Kind::indirect};  // BLR and its authenticated forms.
  return {};
}

#endif

inline constexpr std::uint64_t kPerfRegisterMask = [] {
  std::uint64_t mask = 0;
  for (const int number : kPerfRegister) mask |= std::uint64_t{1} << number;
  return mask;
}();

// `packed` holds one value for each bit of `mask`, as in a perf_event sample.
inline Registers from_perf_registers(std::uint64_t mask, const void* packed) {
  Registers registers{};
  for (int number = 0; number < kRegisterCount; ++number) {
    const std::uint64_t bit = std::uint64_t{1} << kPerfRegister[number];
    if ((mask & bit) == 0) continue;
    std::uint64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(packed) + sizeof value * __builtin_popcountll(mask & (bit - 1)),
                sizeof value);
    registers.set(number, value);
  }
  return registers;
}

}  // namespace whyslow::unwind
