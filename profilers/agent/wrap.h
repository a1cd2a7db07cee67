#pragma once

#include <dlfcn.h>

#include <string_view>

// The definition that the program would have used without the agent.
#define NEXT(name) (::whyslow::agent::next_definition<&::name>(#name))

// Defines the agent's version of a C library function. The next one is looked up at the start, because that is not
// safe in a signal handler or after vfork, and would later clear the program's dlerror.
#define WRAP(result, name, parameters)                                                       \
  [[gnu::constructor(101)]] static void look_up_##name() { NEXT(name); }                     \
  extern "C" [[gnu::visibility("default")]] result wrapped_##name parameters __asm__(#name); \
  result wrapped_##name parameters

namespace whyslow::agent {

// Since glibc 2.34 a successful dlsym allocates nothing, so this is safe inside malloc.
[[gnu::noinline]] inline void* look_up_next(const char* name) {
#if defined(__x86_64__)
  // Before glibc 2.36, a plain look-up finds the oldest version of a function, and these have obsolete ones.
  const std::string_view text = name;
  if (text.starts_with("pthread_cond_") && !text.ends_with("clockwait")) return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (text.starts_with("posix_spawn")) return dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
#endif
  return dlsym(RTLD_NEXT, name);
}

template <auto Function>
[[gnu::always_inline]] inline auto next_definition(const char* name) {
  static void* found = nullptr;
  if (found == nullptr) [[unlikely]] {
    found = look_up_next(name);
  }
  return reinterpret_cast<decltype(Function)>(found);
}

}  // namespace whyslow::agent
