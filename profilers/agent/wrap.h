#pragma once

#include <dlfcn.h>

// Defines the agent's version of a C library function.
#define WRAP(result, name, parameters)                                                       \
  extern "C" [[gnu::visibility("default")]] result wrapped_##name parameters __asm__(#name); \
  result wrapped_##name parameters

// The definition that the program would have used without the agent.
#define NEXT(name) (::whyslow::agent::next_definition<&::name>(#name, nullptr))

// Before glibc 2.36, a plain look-up finds the obsolete version of the condition variable functions.
#if defined(__x86_64__)
#define NEXT_CONDITION(name) (::whyslow::agent::next_definition<&::name>(#name, "GLIBC_2.3.2"))
#else
#define NEXT_CONDITION(name) NEXT(name)
#endif

namespace whyslow::agent {

// Since glibc 2.34 a successful dlsym allocates nothing, so this is safe inside malloc.
template <auto Function>
[[gnu::always_inline]] inline auto next_definition(const char* name, const char* version) {
  static void* found = nullptr;
  if (found == nullptr) [[unlikely]] {
    found = version != nullptr ? dlvsym(RTLD_NEXT, name, version) : dlsym(RTLD_NEXT, name);
  }
  return reinterpret_cast<decltype(Function)>(found);
}

}  // namespace whyslow::agent
