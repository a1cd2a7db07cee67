// what: one lock for all shards became a lock for each, so two writers no longer queue
// verdict: improved
// culprit: Table::lock_for|Table::commit
// kind: lock|blocked
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

__attribute__((noinline)) void wait_for_device() {
  const timespec latency{0, 600000};
  nanosleep(&latency, nullptr);
}

class Table {
 public:
  __attribute__((noinline)) void commit(int shard, int key) {
    std::lock_guard<std::mutex> guard(lock_for(shard));
    rows_[shard][key] = "row " + std::to_string(key);
    wait_for_device();
  }
  size_t size() const { return rows_[0].size() + rows_[1].size(); }

 private:
#if HEAD
  std::mutex& lock_for(int shard) { return locks_[shard]; }
#else
  std::mutex& lock_for(int) { return locks_[0]; }
#endif
  std::mutex locks_[2];
  std::map<int, std::string> rows_[2];
};

__attribute__((noinline)) void import_shard(Table& table, int shard) {
  for (int key = 0; key < 80; ++key) table.commit(shard, key);
}

int main() {
  Table table;
  std::thread first(import_shard, std::ref(table), 0), second(import_shard, std::ref(table), 1);
  first.join();
  second.join();
  printf("%zu\n", table.size());
}
