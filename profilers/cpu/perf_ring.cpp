#include "profilers/cpu/perf_ring.h"

#include <atomic>
#include <cstring>

namespace whyslow::profilers {

std::optional<PerfRing> PerfRing::map(Descriptor event, std::size_t data_bytes) {
  PerfRing ring;
  ring.page_ = map_shared<perf_event_mmap_page>(event.get(), getpagesize() + data_bytes);
  if (!ring.page_) return std::nullopt;
  ring.event_ = std::move(event);
  return ring;
}

std::string_view PerfRing::front() {
  // Acquire: the kernel wrote the record before it moved the head.
  if (!front_.empty() || std::atomic_ref(page_->data_head).load(std::memory_order_acquire) == page_->data_tail)
    return front_;
  const std::string_view data(reinterpret_cast<const char*>(page_.get()) + page_->data_offset, page_->data_size);
  const std::size_t start = page_->data_tail % data.size();
  perf_event_header header{};
  std::memcpy(&header, data.data() + start, sizeof header);
  front_ = data.substr(start, header.size);
  if (front_.size() < header.size) front_ = joined_.assign(front_).append(data.substr(0, header.size - front_.size()));
  return front_;
}

void PerfRing::pop() {
  // Release: the kernel may reuse these bytes once it sees the new tail.
  std::atomic_ref(page_->data_tail).store(page_->data_tail + front_.size(), std::memory_order_release);
  front_ = {};
}

}  // namespace whyslow::profilers
