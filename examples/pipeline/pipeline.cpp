// A fixed-rate source, a bounded queue and a sink, measured through whyslow.h.
//
//   pipeline [--rate ITEMS_PER_SECOND] [--seconds N] [--work MICROSECONDS] [--stall MILLISECONDS]
//
// --stall makes the sink pause once in every 1000 items, as a checkpoint would.
#include <whyslow.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace {

struct Item {
  std::uint64_t number;
  std::uint64_t scheduled_ns;
};

class BoundedQueue {
 public:
  void push(Item item) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return items_.size() < kCapacity; });
    items_.push_back(item);
    has_item_.notify_one();
  }

  Item pop() {
    std::unique_lock lock(mutex_);
    has_item_.wait(lock, [&] { return !items_.empty(); });
    const Item item = items_.front();
    items_.pop_front();
    has_room_.notify_one();
    return item;
  }

 private:
  static constexpr std::size_t kCapacity = 64;
  std::mutex mutex_;
  std::condition_variable has_room_, has_item_;
  std::deque<Item> items_;
};

struct Schedule {
  std::uint64_t start_ns;
  double period_ns;
  std::uint64_t items;

  std::uint64_t time_of(std::uint64_t number) const {
    return start_ns + static_cast<std::uint64_t>(number * period_ns);
  }
  // As if the input never ended, so that a backlog that grows does not seem to drain at the end.
  std::uint64_t due_by(std::uint64_t time) const {
    return static_cast<std::uint64_t>((time - start_ns) / period_ns) + 1;
  }
};

// An item keeps its scheduled time even when a full queue holds the source up, so that the wait counts as latency.
void run_source(const Schedule& schedule, BoundedQueue& queue) {
  for (std::uint64_t number = 0; number < schedule.items; ++number) {
    const std::uint64_t due = schedule.time_of(number);
    if (const std::uint64_t now = whyslow_now(); now < due)
      std::this_thread::sleep_for(std::chrono::nanoseconds(due - now));
    queue.push({number, due});
  }
}

__attribute__((noinline)) void transform(double microseconds) {
  const std::uint64_t until = whyslow_now() + static_cast<std::uint64_t>(microseconds * 1000);
  while (whyslow_now() < until) {
  }
}

__attribute__((noinline)) void write_checkpoint(double milliseconds) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(milliseconds));
}

void run_sink(const Schedule& schedule, BoundedQueue& queue, double work_us, double stall_ms) {
  for (std::uint64_t done = 0; done < schedule.items; ++done) {
    const Item item = queue.pop();
    if (item.number != done) whyslow_invalid("an item was lost or came out of order");
    transform(work_us);
    if (done % 1000 == 500 && stall_ms > 0) write_checkpoint(stall_ms);
    whyslow_item_done(item.scheduled_ns);
    if (done % 50 == 0) whyslow_backlog(schedule.due_by(whyslow_now()) - done);
  }
}

}  // namespace

int main(int count, char** words) {
  std::map<std::string, double> options{{"--rate", 5000}, {"--seconds", 0.4}, {"--work", 40}, {"--stall", 0}};
  for (int i = 1; i < count; i += 2) {
    if (i + 1 == count || options.count(words[i]) == 0) {
      std::fputs("usage: pipeline [--rate N] [--seconds N] [--work MICROSECONDS] [--stall MILLISECONDS]\n", stderr);
      return 2;
    }
    options[words[i]] = std::stod(words[i + 1]);
  }
  const double rate = options["--rate"];
  BoundedQueue queue;
  whyslow_begin();
  const Schedule schedule{whyslow_now(), 1e9 / rate, static_cast<std::uint64_t>(rate * options["--seconds"])};
  std::thread source([&] { run_source(schedule, queue); });
  run_sink(schedule, queue, options["--work"], options["--stall"]);
  source.join();
  whyslow_end(schedule.items);
  std::printf("%llu items\n", static_cast<unsigned long long>(schedule.items));
}
