#pragma once

// Set from a compiler downwards.
#define WHYSLOW_JOB_VARIABLE "WHYSLOW_BUILD_JOB"

// Returns the name of this process's job.
const char* start_trace(char** words);
void trace(const char* label, const char* path);
