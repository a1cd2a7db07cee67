// what: the producer now sorts each batch, and the consumer starves
// verdict: regressed
// culprit: read_batch
// kind: cpu
#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

using Batch = std::vector<uint32_t>;

class Channel {
 public:
  void send(Batch batch) {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [&] { return queue_.size() < 4; });
    queue_.push_back(std::move(batch));
    changed_.notify_all();
  }
  Batch receive() {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [&] { return !queue_.empty(); });
    Batch batch = std::move(queue_.front());
    queue_.pop_front();
    changed_.notify_all();
    return batch;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> queue_;
};

__attribute__((noinline)) Batch read_batch(std::mt19937& source) {
  Batch batch(16000);
  for (auto& id : batch) id = source();
#if HEAD
  std::sort(batch.begin(), batch.end());
#endif
  return batch;
}

__attribute__((noinline)) double score_batch(const Batch& batch) {
  double score = 0;
  for (uint32_t id : batch) score += std::log1p(id) * std::cos(id % 360);
  return score;
}

int main() {
  Channel channel;
  std::thread reader([&] {
    std::mt19937 source(9);
    for (int i = 0; i < 180; ++i) channel.send(read_batch(source));
    channel.send({});
  });
  double score = 0;
  for (Batch batch; !(batch = channel.receive()).empty();) score += score_batch(batch);
  reader.join();
  printf("%.1f\n", score);
}
