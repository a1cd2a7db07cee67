#pragma once

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

// Which system calls stop a traced command: all but those that name no file and reach no other process.
namespace whyslow::keeper {

#ifdef __x86_64__
inline constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_X86_64;
#else
inline constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_AARCH64;
#endif

// clang-format off
inline constexpr std::uint32_t kSelfContainedCalls[] = {
    // On descriptors that are open already.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_fstat, SYS_fstatfs, SYS_fcntl, SYS_ioctl, SYS_dup, SYS_dup3,
    SYS_pipe2, SYS_getdents64, SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_fallocate, SYS_fadvise64, SYS_readahead,
    SYS_sendfile, SYS_splice, SYS_copy_file_range, SYS_fchdir, SYS_fchmod, SYS_ppoll, SYS_pselect6, SYS_epoll_create1,
    SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_signalfd4, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_memfd_create, SYS_socketpair, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_shutdown,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mlock, SYS_munlock, SYS_mincore,
    SYS_membarrier, SYS_get_mempolicy, SYS_pkey_alloc,
    // Threads, children and signals.
    SYS_futex, SYS_clone, SYS_clone3, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    SYS_tgkill, SYS_restart_syscall, SYS_prctl, SYS_personality, SYS_prlimit64, SYS_getrlimit, SYS_umask, SYS_setpgid,
    // Time, and questions about itself.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_setitimer,
    SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_times, SYS_getrusage, SYS_getrandom, SYS_getcpu,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    SYS_getcwd, SYS_getpriority, SYS_capget, SYS_uname, SYS_sysinfo,
#ifdef __x86_64__
    SYS_arch_prctl, SYS_poll, SYS_select, SYS_epoll_wait, SYS_pipe, SYS_dup2, SYS_fork, SYS_vfork, SYS_getpgrp, SYS_time,
    SYS_alarm, SYS_pause,
#endif
};
// clang-format on

// It holds for all descendants too.
inline void install_filter(std::span<sock_filter> filter) {
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Without the flag, older kernels turn speculation off for the process, and its time would be another.
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

// Where it fails, the tracer sees no exec and knows.
inline void install_trace_filter() {
  constexpr std::uint8_t kCalls = std::size(kSelfContainedCalls);
  constexpr std::uint8_t kPreamble = 3;
  // The jumps are counted to the last two instructions.
  sock_filter filter[kPreamble + kCalls + 5] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kOwnArchitecture, 0, kCalls + 4),
                                                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  sock_filter* next = filter + kPreamble;
  for (std::uint8_t call = 0; call < kCalls; ++call) {
    *next++ = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kSelfContainedCalls[call], std::uint8_t(kCalls - call + 3), 0);
  }
  *next++ = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 2);
  *next++ = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2]));
  *next++ = BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1);
  *next++ = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
  *next = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  install_filter(filter);
}

// The request fails as it does in a container, which programs that make it expect.
inline void install_randomization_filter() {
  constexpr std::uint32_t kOnlyAsking = 0xffffffff;
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 4),
                          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[0])),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kOnlyAsking, 2, 0),
                          BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, ADDR_NO_RANDOMIZE, 0, 1),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  install_filter(filter);
}

}  // namespace whyslow::keeper
