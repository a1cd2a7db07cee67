#pragma once

#include <dlfcn.h>

#include <string_view>

// The definition that the program would have used without the agent.
#define NEXT(name) (::whyslow::agent::next_definition<&::name>(#name))
// NEXT(name)(...) for the busiest wrappers. Its look-up is out of line, so they save no registers for it.
#define CALL_NEXT(name, ...) (::whyslow::agent::call_next<&::name>(#name, __VA_ARGS__))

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
[[gnu::visibility("hidden")]] inline constinit void* next_address = nullptr;

template <auto Function>
[[gnu::always_inline]] inline auto next_definition(const char* name) {
  if (next_address<Function> == nullptr) [[unlikely]] {
    next_address<Function> = look_up_next(name);
  }
  return reinterpret_cast<decltype(Function)>(next_address<Function>);
}

template <auto Function>
[[gnu::noinline, gnu::cold]] auto look_up_and_call(const char* name, auto... arguments) {
  return next_definition<Function>(name)(arguments...);
}

template <auto Function>
[[gnu::always_inline]] inline auto call_next(const char* name, auto... arguments) {
  if (next_address<Function> == nullptr) return look_up_and_call<Function>(name, arguments...);
  return next_definition<Function>(name)(arguments...);
}

}  // namespace whyslow::agent
