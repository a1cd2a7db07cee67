#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "profilers/launch/process.h"

// Processes that are running, as /proc shows them. Each list is empty once the process is gone.
namespace whyslow::launch {

std::vector<pid_t> threads_of(pid_t pid);
std::vector<pid_t> children_of(pid_t pid, pid_t thread);
// Parents come before their children. whyslow itself is left out, with all below it.
std::vector<pid_t> descendants_of(pid_t pid);

// The words of a line of /proc/PID/status, after its name.
std::vector<std::string> status_of(pid_t pid, std::string_view name);

// The whole numbers at the start of a file, up to the first other word.
std::vector<double> numbers_in(const fs::path& file);

// Of all its descendants together.
double resident_bytes_below(pid_t pid);

// What a running process and its descendants use from now on, also those that start or end meanwhile. Peak memory is
// that of the largest process since its own start. Context switches are not counted.
class TreeMeter {
 public:
  explicit TreeMeter(pid_t root);
  // After the root has ended, this stays at the last reading.
  const Usage& read();

 private:
  pid_t root_;
  Usage at_start_, used_;
};

}  // namespace whyslow::launch
