// A child that is linked against musl inherits LD_PRELOAD, and would fail on the agent's references to glibc. But
// musl's loader takes a library that defines both of these names for another copy of libc, and leaves it out
// (load_library in its ldso/dynlink.c). They have a version of their own, so references to glibc's still reach glibc's.

#include <cstdio>

#include "profilers/agent/wrap.h"

// For the rare look-up that names no version, they do what glibc's do.
extern "C" {
extern FILE _IO_2_1_stdin_;
[[gnu::visibility("default")]] FILE* stdin = &_IO_2_1_stdin_;
int __libc_start_main(void*, int, char**, void*, void*, void*, void*);
}

WRAP(int, __libc_start_main,
     (void* main, int count, char** words, void* init, void* fini, void* loader_fini, void* stack)) {
  return NEXT(__libc_start_main)(main, count, words, init, fini, loader_fini, stack);
}
