// what: ordering moved from the reading of scores to their recording, where it costs more
// verdict: regressed
// culprit: Leaderboard::record
// kind: cpu
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

class Leaderboard {
 public:
  __attribute__((noinline)) void record(long score) {
#if HEAD
    auto place = std::find_if(scores_.begin(), scores_.end(), [&](long other) { return other > score; });
    scores_.insert(place, score);
#else
    scores_.push_back(score);
#endif
  }
  __attribute__((noinline)) long percentile(int rank) {
#if HEAD
#else
    std::sort(scores_.begin(), scores_.end());
#endif
    return scores_[scores_.size() * rank / 100];
  }
  void reset() { scores_.clear(); }

 private:
  std::vector<long> scores_;
};

int main() {
  std::mt19937 random(8);
  Leaderboard board;
  long sum = 0;
  for (int round = 0; round < 900; ++round) {
    board.reset();
    for (int player = 0; player < 1800; ++player) board.record(random() % 100000);
    sum += board.percentile(90);
  }
  printf("%ld\n", sum);
}
