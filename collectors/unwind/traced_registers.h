#pragma once

#include <sys/user.h>

#include <cerrno>

#include "collectors/unwind/architecture.h"

// The registers of a thread that ptrace has stopped.
namespace whyslow::unwind {

#if defined(__x86_64__)

inline Registers from_traced_registers(const user_regs_struct& r) {
  return {{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15,
           r.rip},
          ~std::uint64_t{0}};
}

inline bool stopped_in_system_call(const user_regs_struct& r) { return static_cast<long>(r.orig_rax) >= 0; }

// A stop makes a few calls, such as epoll_wait, fail with EINTR. True when the registers were changed to repeat it.
inline bool repeat_interrupted_call(user_regs_struct& r) {
  constexpr long kRestartUnlessHandled = 514;  // The kernel's ERESTARTNOHAND.
  if (!stopped_in_system_call(r) || static_cast<long>(r.rax) != -EINTR) return false;
  r.rax = -kRestartUnlessHandled;
  return true;
}

#else

inline Registers from_traced_registers(const user_regs_struct& traced) {
  Registers registers{};
  for (int number = 0; number < kStackPointer; ++number) registers.set(number, traced.regs[number]);
  registers.set(kStackPointer, traced.sp);
  registers.set(kProgramCounter, traced.pc);
  return registers;
}

// These registers do not say whether the thread is in a system call.
inline bool stopped_in_system_call(const user_regs_struct&) { return false; }
inline bool repeat_interrupted_call(user_regs_struct&) { return false; }

#endif

}  // namespace whyslow::unwind
