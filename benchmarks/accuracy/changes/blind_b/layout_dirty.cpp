// what: a setter now reports when nothing changed, so the unchanged reflow is skipped
// verdict: improved
// culprit: Paragraph::set_width
// kind: cpu
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

class Paragraph {
 public:
  explicit Paragraph(int words) {
    for (int i = 0; i < words; ++i) lengths_.push_back(2 + i * i % 9);
  }
  __attribute__((noinline)) bool set_width(int width) {
#if HEAD
    if (width == width_) return false;
#endif
    width_ = width;
    return true;
  }
  __attribute__((noinline)) void reflow() {
    cost_.assign(lengths_.size() + 1, 0);
    for (int first = lengths_.size() - 1; first >= 0; --first) {
      long best = 1L << 40;
      int spare = width_;
      for (size_t last = first; last < lengths_.size() && (spare -= lengths_[last] + 1) >= 0; ++last)
        best = std::min(best, spare * spare + cost_[last + 1]);
      cost_[first] = best;
    }
  }
  __attribute__((noinline)) long paint() const {
    return std::inner_product(lengths_.begin(), lengths_.end(), cost_.begin(), 0L);
  }

 private:
  std::vector<int> lengths_;
  std::vector<long> cost_;
  int width_ = 0;
};

int main() {
  Paragraph paragraph(600);
  long sum = 0;
  for (int frame = 0; frame < 10000; ++frame) {
    if (paragraph.set_width(60 + frame / 3 % 20)) paragraph.reflow();
    sum += paragraph.paint();
  }
  printf("%ld\n", sum);
}
