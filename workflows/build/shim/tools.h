#pragma once

#include <stdbool.h>
#include <stddef.h>

// Lists are words, each with a space on both sides.
#define WHYSLOW_C_COMPILERS " cc c++ gcc g++ clang clang++ gfortran icc icpc icx icpx "

// "/usr/bin/x86_64-linux-gnu-g++-12" is "g++".
bool is_named(const char* path, const char* names);

size_t count_of(char* const* words);
bool has_any(char* const* words, const char* list);

// Remembers the variables that a program needs to stay in the trace.
void start_following(void);

// Ends the process with the output that whyslow had cached, or with that of `program`. Returns when whyslow is out of
// reach.
void compile(const char* job, const char* program, char** words);

// For a command that is about to start: whether it is a C compiler whose output whyslow has now put in place. That
// spares loading the compiler, which takes longer than the rest of a cache hit.
bool restore_before_start(const char* program, char* const* words, char* const* environment);
// The same, given the arguments that the compiler would restart with.
bool restore(const char* job, const char* program, char* const* words, char* const* environment);
