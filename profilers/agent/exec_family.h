#pragma once

#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

#include "profilers/agent/wrap.h"

namespace whyslow::agent {

using Words = char* const*;

// Calls `exec` with the arguments of an execl call, leaving `rest` just after them.
template <typename Exec>
int with_listed(const char* first, va_list& rest, Exec exec) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t at = 1; at < count; ++at) words[at] = va_arg(rest, char*);
  return exec(words);
}

}  // namespace whyslow::agent

#define WRAP_LISTED(name, exec, environment)                                                                  \
  WRAP(int, name, (const char* file, const char* first, ...)) {                                               \
    va_list rest;                                                                                             \
    va_start(rest, first);                                                                                    \
    const int result = with_listed(first, rest, [&](Words words) { return exec(file, words, environment); }); \
    va_end(rest);                                                                                             \
    return result;                                                                                            \
  }

// libc's forms of exec reach the kernel without calling each other, so each is wrapped. All become a call of
// `around(environment, exec)`, where `exec` takes the environment to use.
#define WRAP_EXEC_FAMILY(around)                                                                                \
  WRAP(int, execve, (const char* path, Words words, Words environment)) {                                       \
    return around(environment, [&](Words given) { return NEXT(execve)(path, words, given); });                  \
  }                                                                                                             \
  WRAP(int, execvpe, (const char* file, Words words, Words environment)) {                                      \
    return around(environment, [&](Words given) { return NEXT(execvpe)(file, words, given); });                 \
  }                                                                                                             \
  WRAP(int, fexecve, (int file, Words words, Words environment)) {                                              \
    return around(environment, [&](Words given) { return NEXT(fexecve)(file, words, given); });                 \
  }                                                                                                             \
  WRAP(int, execveat, (int folder, const char* path, Words words, Words environment, int flags)) {              \
    return around(environment, [&](Words given) { return NEXT(execveat)(folder, path, words, given, flags); }); \
  }                                                                                                             \
  WRAP(int, execv, (const char* path, Words words)) { return wrapped_execve(path, words, environ); }            \
  WRAP(int, execvp, (const char* file, Words words)) { return wrapped_execvpe(file, words, environ); }          \
  WRAP_LISTED(execl, wrapped_execve, environ)                                                                   \
  WRAP_LISTED(execlp, wrapped_execvpe, environ)                                                                 \
  WRAP_LISTED(execle, wrapped_execve, va_arg(rest, Words))
