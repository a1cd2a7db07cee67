// Samples allocations through tcmalloc's hook and unwinder, as lines of a gperftools heap profile. tcmalloc's own heap
// profiler unwinds every allocation, which can slow a program 600 times, and its sampler forgets what was freed.

#include <fcntl.h>
#include <gperftools/malloc_hook_c.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "profilers/gperftools/preload/output.h"

namespace whyslow::profilers::gperftools {
namespace {

// The mean interval grows with the bytes allocated so far, so the number of samples grows only with their logarithm.
constexpr double kShortestIntervalBytes = 1024;
constexpr double kIntervalsInTotal = 2000;

OutputFiles files;
std::atomic<std::uint64_t> estimated_bytes;
std::atomic<std::uint64_t> sample_count;

struct ThreadState {
  double bytes_until_sample;
  double mean_interval;
  unsigned short random[3];
  bool is_sampling;
};
thread_local ThreadState this_thread;

void copy_memory_map() {
  const int from = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  const int to = open(files.maps, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  char block[2048];
  for (ssize_t size = 0; (size = read(from, block, sizeof block)) > 0 && write(to, block, size) == size;) {
  }
  close(from);
  close(to);
}

void draw_interval() {
  this_thread.mean_interval = std::max(kShortestIntervalBytes, estimated_bytes / kIntervalsInTotal);
  this_thread.bytes_until_sample = -std::log1p(-erand48(this_thread.random)) * this_thread.mean_interval;
}

// The file is opened each time: the program may close any descriptor, and a crash then loses nothing.
void write_sample(std::size_t size) {
  const double count = -1 / std::expm1(-static_cast<double>(size) / this_thread.mean_interval);
  const auto bytes = static_cast<std::uint64_t>(count * size);
  void* stack[kDeepestStack];
  const int depth = MallocHook_GetCallerStackTrace(stack, kDeepestStack, 0);
  char line[64 + kDeepestStack * 20];
  int length = std::snprintf(line, sizeof line, "0: 0 [%ld: %lu] @",
                             static_cast<long>(count + erand48(this_thread.random)), bytes);
  for (int at = 0; at < depth; ++at) length += std::snprintf(line + length, sizeof line - length, " %p", stack[at]);
  line[length++] = '\n';
  const int file = open(files.samples, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (write(file, line, length) == length) estimated_bytes += bytes;
  close(file);
  // Now and then, for a program that loads libraries and does not end in order.
  if (const std::uint64_t number = ++sample_count; (number & (number - 1)) == 0) copy_memory_map();
}

void on_allocation(const void* block, std::size_t size) {
  if (block == nullptr || this_thread.is_sampling) return;
  if (this_thread.mean_interval == 0) {
    const pid_t thread = gettid();
    this_thread.random[1] = thread;
    this_thread.random[2] = thread * 40503;
    draw_interval();
  }
  if ((this_thread.bytes_until_sample -= size) >= 0) return;
  this_thread.is_sampling = true;
  const int saved_errno = errno;
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  write_sample(size);
  pthread_setcancelstate(cancellation, nullptr);
  draw_interval();
  errno = saved_errno;
  this_thread.is_sampling = false;
}

[[gnu::constructor]] void on_load() {
  if (!files.choose_new_names()) return;
  copy_memory_map();
  pthread_atfork(nullptr, nullptr, [] {
    files.choose_new_names();
    this_thread.mean_interval = 0;
    sample_count = 0;
  });
  MallocHook_AddNewHook(on_allocation);
}

[[gnu::destructor]] void on_unload() {
  if (MallocHook_RemoveNewHook(on_allocation) != 0) copy_memory_map();
}

}  // namespace
}  // namespace whyslow::profilers::gperftools
