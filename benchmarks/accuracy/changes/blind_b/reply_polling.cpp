// what: waiting on a future became polling it with a sleep
// verdict: regressed
// culprit: await_reply
// kind: blocked
#include <chrono>
#include <cstdio>
#include <future>
#include <thread>
#include <vector>

__attribute__((noinline)) long count_primes(int limit) {
  std::vector<char> composite(limit);
  long primes = 0;
  for (int n = 2; n < limit; ++n) {
    if (composite[n]) continue;
    ++primes;
    for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  return primes;
}

__attribute__((noinline)) long await_reply(std::future<long>& reply) {
#if HEAD
  while (reply.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
#endif
  return reply.get();
}

int main() {
  long sum = 0;
  for (int request = 0; request < 120; ++request) {
    auto reply = std::async(std::launch::async, count_primes, 320000 + request);
    sum += await_reply(reply);
  }
  printf("%ld\n", sum);
}
