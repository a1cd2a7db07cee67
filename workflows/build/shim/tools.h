#pragma once

#include <stdbool.h>

// Lists are words, each with a space on both sides.
#define WHYSLOW_C_COMPILERS " cc c++ gcc g++ clang clang++ gfortran icc icpc icx icpx "

// "/usr/bin/x86_64-linux-gnu-g++-12" is "g++".
bool is_named(const char* path, const char* names);

// Remembers the variables that a program needs to stay in the trace.
void start_following(void);

// Ends the process with the output that whyslow had cached, or with that of `program`. Returns when whyslow is out of
// reach.
void compile(const char* job, const char* program, char** words);
