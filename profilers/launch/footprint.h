#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "support/files.h"

namespace whyslow::launch {

// All that one or more commands, with their descendants, asked of the world outside them.
struct Footprint {
  struct Use {
    bool inspected = false;  // Its status was asked for, or it was looked for.
    int opens = 0;           // For reading.
    int loads = 0;           // As a library, each after an open.
    bool executed = false;
    bool written = false;
    bool created = false;  // Its first use left nothing of what it held before.
  };

  std::map<fs::path, Use> files;       // With links resolved; those that were missing too.
  std::set<fs::path> paths_as_named;   // Absolute, with their links and dots.
  std::vector<fs::path> given_places;  // What whyslow gives to this run alone. It is left out.
  bool is_complete = true;             // False after anything that these lists cannot tell, such as a socket.
  bool connects = false;
  bool listens = false;
  int stops = 0;  // Each took some tens of microseconds.
  std::mutex changing;

  bool uses_outside_server() const { return connects && !listens; }
};

// Fills a footprint with ptrace. The process must install keeper/trace_filter.h if this is attached.
class Tracer {
 public:
  // `held` has not called exec yet.
  Tracer(pid_t held, Footprint& footprint);

  bool is_attached() const { return is_attached_; }
  int threads() const { return threads_; }

 private:
  void follow();

  Footprint* footprint_;
  bool is_attached_ = false;
  std::atomic<int> threads_ = 1;
  std::jthread thread_;  // It ends with the last traced process.
};

}  // namespace whyslow::launch
