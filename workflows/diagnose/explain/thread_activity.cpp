#include "workflows/diagnose/explain/thread_activity.h"

#include <algorithm>

#include "collectors/profile/capture.h"
#include "collectors/profile/wait_marks.h"
#include "collectors/symbols/names.h"
#include "support/text.h"

namespace whyslow::explain {
namespace {

// A name that ends in '*' is a prefix.
struct Telltale {
  std::string_view name;
  Activity activity;
};

using enum Activity;
// clang-format off
constexpr Telltale kTelltales[] = {
    {"malloc", allocating}, {"calloc", allocating}, {"realloc", allocating}, {"reallocarray", allocating},
    {"free", allocating}, {"cfree", allocating}, {"memalign", allocating}, {"posix_memalign", allocating},
    {"aligned_alloc", allocating}, {"mallocx", allocating}, {"sdallocx", allocating}, {"int_malloc", allocating},
    {"int_free", allocating}, {"malloc_consolidate", allocating}, {"operator new*", allocating},
    {"operator delete*", allocating}, {"tc_*", allocating}, {"tcmalloc::*", allocating}, {"je_*", allocating},
    {"rust_alloc*", allocating}, {"rust_dealloc", allocating}, {"runtime.mallocgc", allocating},
    {"memcpy*", copying}, {"memmove*", copying}, {"mempcpy*", copying}, {"memset*", copying},
    {"std::uninitialized_*", copying}, {"std::__uninitialized_*", copying}, {"std::__relocate_a*", copying},
    {"std::__copy_move*", copying}, {"std::__fill_*", copying},
    {"pthread_mutex_*", locking}, {"pthread_rwlock_*", locking}, {"pthread_spin_*", locking},
    {"lll_lock_wait*", locking}, {"std::mutex::*", locking}, {"std::shared_mutex::*", locking},
    {kSpinFrame, spinning}, {"sched_yield", spinning},
    {"asm_exc_page_fault", faulting}, {"page_fault", faulting}, {"do_page_fault", faulting},
    {"do_mem_abort", faulting},
    {"[gc]", collecting}, {"[GC]", collecting}, {"runtime.gcBgMarkWorker", collecting},
    {"runtime.gcAssistAlloc", collecting}, {"runtime.bgsweep", collecting}, {"runtime.gcStart", collecting},
    {"runtime.memmove", copying}, {"runtime.memclrNoHeapPointers", copying}, {"runtime.growslice", allocating},
    {"sync.(*Mutex).*", locking}, {"sync.(*RWMutex).*", locking}, {"internal/sync.(*Mutex).*", locking},
    {"alloc::alloc::*", allocating}, {"std::sys::sync::mutex::*", locking}, {"std::sys::sync::rwlock::*", locking},
    {"PyObject_Malloc", allocating}, {"PyObject_Realloc", allocating}, {"PyObject_Free", allocating},
    {"PyMem_*", allocating}, {"PyObject_GC_New*", allocating}, {"Py_Dealloc", allocating},
    {"gc_collect_main", collecting}, {"PyGC_Collect", collecting}, {"Py_RunGC", collecting},
    {"PyThread_acquire_lock*", locking}, {"take_gil", locking},
};
// clang-format on

// The C library has several names for one function: malloc, __libc_malloc, __GI___libc_malloc.
std::string_view without_libc_prefixes(std::string_view name) {
  for (const std::string_view prefix : {"GI_", "libc_", ""}) {
    name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

}  // namespace

Activity activity_of_function(std::string_view function) {
  if (function == kKernelFrame) return in_kernel;
  const bool marked_as_kernel = function.ends_with("_[k]");
  if (marked_as_kernel) function.remove_suffix(4);
  const std::string_view name = without_libc_prefixes(function.substr(0, function.find(symbols::kOr)));
  for (const auto& [pattern, activity] : kTelltales) {
    const bool is_prefix = pattern.back() == '*';
    if (is_prefix ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern) return activity;
  }
  return marked_as_kernel ? in_kernel : computing;
}

Activity activity_below(Activity caller, Activity callee, bool called_by_user_code) {
  switch (caller) {
    case computing:
      // Only library functions make system calls, so the program's own code enters the kernel by a fault.
      return callee == in_kernel && called_by_user_code ? faulting : callee;
    case copying:
      if (callee == in_kernel) return faulting;
      return callee == computing ? copying : callee;
    case in_kernel:
      return callee == faulting ? faulting : in_kernel;
    default:
      return caller;
  }
}

Activity activity_in_state(Activity on_stack, std::string_view state) {
  if (state.empty() || state == "running") return on_stack;
  if (state == "gc" || on_stack == collecting) return collecting;
  return state == "lock" || on_stack == locking ? locking : blocked;
}

}  // namespace whyslow::explain
