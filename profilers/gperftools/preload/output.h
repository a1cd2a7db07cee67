#pragma once

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>

// Where the preloaded libraries write. Each process has files of its own, named "PID.TIME.PROGRAM.EXTENSION".
namespace whyslow::profilers::gperftools {

inline constexpr const char* kFolderVariable = "WHYSLOW_GPERFTOOLS_FOLDER";
inline constexpr const char* kSamplesExtension = ".prof";
inline constexpr const char* kMapsExtension = ".maps";  // A copy of /proc/self/maps, for allocation samples.
inline constexpr int kDeepestStack = 254;               // libprofiler's limit.

struct OutputFiles {
  char folder[PATH_MAX / 2];
  char samples[PATH_MAX];
  char maps[PATH_MAX];

  // False outside a run of whyslow. The folder is kept, since the program may clear its environment.
  bool choose_new_names() {
    if (const char* chosen = std::getenv(kFolderVariable)) std::snprintf(folder, sizeof folder, "%s", chosen);
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const auto name = [&](char* path, const char* extension) {
      std::snprintf(path, PATH_MAX, "%.2047s/%d.%ld%09ld.%.15s%s", folder, getpid(), now.tv_sec, now.tv_nsec,
                    program_invocation_short_name, extension);
    };
    name(samples, kSamplesExtension);
    name(maps, kMapsExtension);
    return folder[0] != '\0';
  }
};

}  // namespace whyslow::profilers::gperftools
