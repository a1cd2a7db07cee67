#pragma once

// The shim is preloaded into every process of a build. It appends records "JOB\tPATH\0" to the file that this variable
// names: JOB read or ran PATH. A job is one command line in one folder; a compiler's helpers belong to the compiler's.
#define WHYSLOW_TRACE_VARIABLE "WHYSLOW_BUILD_TRACE"
// In place of a job: PATH is a compiler that the build started.
#define WHYSLOW_COMPILER_RECORD "compiler"
