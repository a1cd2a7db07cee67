// workload KIND SCALE: a fixed amount of one kind of work. It prints its own time in seconds and its operations.

#include <pthread.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

volatile std::uint64_t sink = 0;

[[gnu::noipa]] std::uint64_t mix(std::uint64_t value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15 + 1;
  return value;
}

[[gnu::noipa]] std::uint64_t descend(int depth, std::uint64_t value) {
  return depth == 0 ? mix(value, 300) : descend(depth - 1, value + 1) ^ value;
}

long compute(long scale) {
  for (long step = 0; step < scale * 200'000; ++step) sink = descend(static_cast<int>(step % 24), sink);
  return scale * 200'000;
}

// Between allocations it does enough work to make about 20 million of them a second.
long allocate(long scale) {
  std::vector<void*> kept(1024);
  std::uint64_t value = 1;
  for (long step = 0; step < scale * 2'000'000; ++step) {
    value = mix(value, 24);
    void*& slot = kept[step % kept.size()];
    std::free(slot);
    slot = std::malloc(16 + value % 240);
  }
  for (void* block : kept) std::free(block);
  return scale * 2'000'000;
}

// Little but allocating: short strings that are built, copied and dropped.
long churn(long scale) {
  std::vector<std::string> lines;
  for (long step = 0; step < scale * 3'000'000; ++step) {
    const std::string line = "a line that is too long for the small buffer: " + std::to_string(step);
    lines.push_back(line);
    if (lines.size() == 200) lines.clear();
  }
  return scale * 6'000'000;
}

std::mutex shared_lock;

long lock_alone(long scale) {
  std::thread([] {}).join();  // With one thread, libc would skip the atomic instructions.
  for (long step = 0; step < scale * 10'000'000; ++step) const std::lock_guard held(shared_lock);
  return scale * 10'000'000;
}

long contend(long scale) {
  const auto work = [scale] {
    for (long step = 0; step < scale * 100'000; ++step) {
      const std::uint64_t value = mix(step, 200);
      const std::lock_guard held(shared_lock);
      sink = mix(value, 200);
    }
  };
  const std::jthread other(work);
  work();
  return scale * 200'000;
}

// 64 threads that work and sleep in turn, for `scale` seconds.
long crowd(long scale) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(scale);
  std::vector<std::jthread> threads(64);
  for (auto& thread : threads) {
    thread = std::jthread([end] {
      for (int step = 0; std::chrono::steady_clock::now() < end; ++step) {
        const std::string text(100 + step % 1000, 'x');
        for (int call = 0; call < 20; ++call) descend(step % 24, text.size());
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    });
  }
  return 1;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::string kind = words[1];
  const auto work = kind == "compute"    ? compute
                    : kind == "allocate" ? allocate
                    : kind == "churn"    ? churn
                    : kind == "lock"     ? lock_alone
                    : kind == "contend"  ? contend
                                         : crowd;
  const auto start = std::chrono::steady_clock::now();
  const long operations = work(std::atol(words[2]));
  std::printf("workload %.6f %ld\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              operations);
}
