#include "profilers/wall/timeline.h"

#include <algorithm>
#include <utility>

namespace whyslow::profilers {

void TimelineBuilder::add(pid_t tid, const std::string& name, const ThreadTimeline::Span& span) {
  if (threads_.size() >= kMostThreads && !threads_.contains(tid)) return;
  ThreadTimeline& thread = threads_[tid];
  thread.name = name;
  append(thread.spans, span);
  while (span_count_ > kMostSpans) coarsen();
}

void TimelineBuilder::append(std::vector<ThreadTimeline::Span>& spans, const ThreadTimeline::Span& span) {
  const double last_length = spans.empty() ? 0 : spans.back().end_ns - spans.back().start_ns;
  if (spans.empty() || (spans.back().sample != span.sample && last_length >= shortest_ns_)) {
    spans.push_back(span);
    ++span_count_;
    return;
  }
  if (span.end_ns - span.start_ns > last_length) spans.back().sample = span.sample;
  spans.back().end_ns = span.end_ns;
}

void TimelineBuilder::coarsen() {
  constexpr double kFirstStepNs = 2e6;
  shortest_ns_ = std::max(kFirstStepNs, 2 * shortest_ns_);
  span_count_ = 0;
  for (auto& [tid, thread] : threads_) {
    for (const auto& span : std::exchange(thread.spans, {})) append(thread.spans, span);
  }
}

std::vector<ThreadTimeline> TimelineBuilder::take() {
  std::vector<ThreadTimeline> timelines;
  for (auto& [tid, thread] : std::exchange(threads_, {})) timelines.push_back(std::move(thread));
  return timelines;
}

}  // namespace whyslow::profilers
