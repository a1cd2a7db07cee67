#pragma once

#include <stdbool.h>

#include "workflows/build/shim/shim_protocol.h"

#define EXPORTED __attribute__((visibility("default")))

// Set from a compiler downwards.
#define WHYSLOW_JOB_VARIABLE "WHYSLOW_BUILD_JOB"

enum { kJobSize = 18 };

// The job of a command that starts in the current folder.
void name_job(char* const* words, char name[kJobSize]);
// Returns the name of this process's job.
const char* start_trace(char** words);
bool is_in_copy(const char* path);
// Whether this process is a compiler at work, or one of its helpers.
bool is_compiling(void);
// A relative path is taken from the descriptor `folder`. These leave errno alone, and are safe after vfork.
void trace_at(enum AccessKind kind, int folder, const char* path);
void trace(enum AccessKind kind, const char* path);
