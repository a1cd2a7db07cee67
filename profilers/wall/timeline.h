#pragma once

#include <sys/types.h>

#include <map>
#include <vector>

#include "collectors/profile/capture.h"

namespace whyslow::profilers {

// Builds the threads' timelines within a fixed size, by joining short spans as the run grows.
class TimelineBuilder {
 public:
  static constexpr std::size_t kMostThreads = 128, kMostSpans = 4000;

  void add(pid_t tid, const std::string& name, const ThreadTimeline::Span& span);
  std::vector<ThreadTimeline> take();

 private:
  void append(std::vector<ThreadTimeline::Span>& spans, const ThreadTimeline::Span& span);
  void coarsen();

  std::map<pid_t, ThreadTimeline> threads_;
  std::size_t span_count_ = 0;
  double shortest_ns_ = 0;
};

}  // namespace whyslow::profilers
