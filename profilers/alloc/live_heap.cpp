#include "profilers/alloc/live_heap.h"

namespace whyslow::profilers {

// A small block that is freed at once can stand for megabytes that were never live together. So a block counts only
// for itself until it has outlived some later samples.
void LiveHeap::allocate(pid_t pid, std::uint64_t address, Sample place, std::uint64_t size, double estimate) {
  constexpr std::size_t kSamplesToOutlive = 4;
  free(pid, address);
  blocks_[pid][address] = {place, size, static_cast<double>(size), estimate, next_serial_};
  change(place, static_cast<double>(size));
  young_.push_back({pid, address, next_serial_++});
  if (young_.size() <= kSamplesToOutlive) return;
  const YoungBlock oldest = young_.front();
  young_.pop_front();
  auto& blocks = blocks_[oldest.pid];
  const auto block = blocks.find(oldest.address);
  if (block != blocks.end() && block->second.serial == oldest.serial) count_in_full(block->second);
}

void LiveHeap::count_in_full(Block& block) {
  change(block.place, block.estimate - block.counted);
  block.counted = block.estimate;
}

void LiveHeap::free(pid_t pid, std::uint64_t address) {
  if (const auto block = blocks_[pid].extract(address)) change(block.mapped().place, -block.mapped().counted);
}

void LiveHeap::unmap(pid_t pid, std::uint64_t start, std::uint64_t end) {
  auto& blocks = blocks_[pid];
  auto next = blocks.lower_bound(start);
  if (next != blocks.begin() && std::prev(next)->first + std::prev(next)->second.size > start) --next;
  while (next != blocks.end() && next->first < end) {
    const auto [address, whole] = *next;
    next = blocks.erase(next);
    change(whole.place, -whole.counted);
    for (const auto& [from, to] : {std::pair(address, start), std::pair(end, address + whole.size)}) {
      if (from >= to) continue;
      const double estimate = whole.estimate * static_cast<double>(to - from) / static_cast<double>(whole.size);
      count_in_full(blocks[from] = {whole.place, to - from, 0, estimate, whole.serial});
    }
  }
}

void LiveHeap::end_process(pid_t pid) {
  const auto process = blocks_.extract(pid);
  if (!process) return;
  for (auto& [address, block] : process.mapped()) count_in_full(block);
  for (const auto& [address, block] : process.mapped()) {
    at_exit_[block.place] += block.estimate;
    change(block.place, -block.estimate);
  }
}

void LiveHeap::end_all() {
  while (!blocks_.empty()) end_process(blocks_.begin()->first);
}

// Only the changes since the last peak are copied at a new one.
void LiveHeap::change(Sample place, double bytes) {
  live_ += bytes;
  since_peak_[place] += bytes;
  if (live_ <= peak_) return;
  peak_ = live_;
  for (const auto& [changed, difference] : since_peak_) at_peak_[changed] += difference;
  since_peak_.clear();
}

}  // namespace whyslow::profilers
