// what: a histogram's counters became boxed, so each increment allocates a Long
// verdict: regressed
// culprit: Histogram.record
// kind: alloc|gc|cpu
import java.util.Arrays;

class Histogram {
#if HEAD
  private final Long[] counts = new Long[1024];
#else
  private final long[] counts = new long[1024];
#endif

  Histogram() {
    Arrays.fill(counts, 1000L);
  }

  void record(int value) {
#if HEAD
    counts[value & 1023] = counts[value & 1023] + 1;
#else
    counts[value & 1023]++;
#endif
  }

  long at(int bucket) {
    return counts[bucket];
  }
}

public class Main {
  static int next(int state) {
    state ^= state << 13;
    state ^= state >>> 17;
    return state ^ state << 5;
  }

  static int recordBatch(Histogram histogram, int state) {
    for (int i = 0; i < 1000; i++) {
      state = next(state);
      histogram.record(state);
    }
    return state;
  }

  public static void main(String[] args) {
    Histogram histogram = new Histogram();
    int state = 1;
    for (int batch = 0; batch < 80_000; batch++) state = recordBatch(histogram, state);
    System.out.println(histogram.at(7));
  }
}
