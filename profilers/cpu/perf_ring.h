#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <string_view>

#include "profilers/recording/shared_mapping.h"
#include "support/descriptor.h"

namespace whyslow::profilers {

// The kernel's buffer of one event on one CPU.
class PerfRing {
 public:
  // Empty, with errno set, when the memory cannot be locked.
  static std::optional<PerfRing> map(Descriptor event, std::size_t data_bytes);

  int descriptor() const { return event_.get(); }
  // The oldest record, with its header; empty when there is none. It lasts until pop().
  std::string_view front();
  void pop();

 private:
  Descriptor event_;
  SharedMapping<perf_event_mmap_page> page_;
  std::string_view front_;
  std::string joined_;  // A record that wraps around.
};

}  // namespace whyslow::profilers
