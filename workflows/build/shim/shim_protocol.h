#pragma once

// The shim is preloaded into every process of a build. It appends records "KINDJOB\tPATH\0" to the file that this
// variable names. A job is one command line in one folder; a compiler's helpers belong to the compiler's.
#define WHYSLOW_TRACE_VARIABLE "WHYSLOW_BUILD_TRACE"
// The private copy.
#define WHYSLOW_ROOT_VARIABLE "WHYSLOW_BUILD_ROOT"

enum AccessKind {
  kRead = 'r',
  kListed = 'l',
  kRan = 'x',
  kMissed = 'm',  // Looked for, and not there.
  kFound = 'f',   // Looked for, and there. Only compilers report it.
  kWrote = 'w',
  kWildcard = '*',  // PATH is a pattern that was expanded.
  kCompiler = 'c',  // PATH is a compiler that the build started.
  kUntraced = 'u',  // Some work went where the shim cannot see it, such as to a local server.
  kDownloaded = 'd',
};

// The first letter of a job's name.
enum JobKind {
  kGitJob = 'g',
  kCMakeJob = 'c',
  // These two stay the same job whichever objects they are given.
  kLinkJob = 'l',     // A link, or "ar q": its output has only the objects that it reads.
  kArchiveJob = 'a',  // "ar r": it keeps the other members, so makefiles give it only the newer ones.
  kOtherJob = '0',
};

// The ccache or sccache that the build put in front of a compiler. The shim starts the compiler without it.
#define WHYSLOW_LAUNCHER_VARIABLE "WHYSLOW_BUILD_LAUNCHER"

// Before it compiles, a compiler sends one packet to the socket that this variable names: a CompileMessage, its job,
// its folder, and its command. A command is a program, the number of its arguments, those, and its environment. An
// answer is a CompileMessage and a PATH. Each field has a closing zero. Warnings are at PATH.errors.
#define WHYSLOW_SOCKET_VARIABLE "WHYSLOW_BUILD_SOCKET"
#define WHYSLOW_ERRORS_SUFFIX ".errors"

enum CompileMessage {
  kRestoreOrCompile = '?',
  kRestoreOnly = '!',  // Without the output, the socket closes.
  kRestored = 'R',     // The output is in place.
  kRun = 'X',          // A command follows. Run it, send one of the last two, and await the next answer.
  kCompile = 'C',      // Compile with PATH as the trace, send one of the last two, and wait until the socket closes.
  kSucceeded = 'S',
  kFailed = 'F',
};
