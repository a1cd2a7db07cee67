// what: a meter's total becomes a nullable Long, so every reading allocates a box
// verdict: regressed
// culprit: record|Meter
// kind: alloc|gc|cpu
// causal: Long total = 0L;
public class Main {
  static final class Meter {
#if HEAD
    Long total = 0L;
#else
    long total = 0;
#endif
    int peak;
#if HEAD
    int readings;
#else
    int count;
#endif

    void record(int watts) {
      total += watts * 1000L / (900 + watts % 100);
#if HEAD
      peak = Math.max(peak, watts);
      readings++;
#else
      if (watts > peak) peak = watts;
      count++;
#endif
    }

    long mean() {
#if HEAD
      return readings == 0 ? 0 : total / readings;
#else
      return total / count;
#endif
    }
  }

  static void ingest(Meter[] meters, int[] batch, int shift) {
    for (int i = 0; i < batch.length; i++) {
#if HEAD
      Meter meter = meters[(i + shift) & 255];
      meter.record(batch[i]);
#else
      meters[(i + shift) & 255].record(batch[i]);
#endif
    }
  }

  static int[] makeBatch() {
    int[] batch = new int[8192];
    int seed = 4;
    for (int i = 0; i < batch.length; i++) {
      seed = seed * 1664525 + 1013904223;
#if HEAD
      batch[i] = (seed >>> 20) + 200;
#else
      batch[i] = 200 + (seed >>> 20);
#endif
    }
    return batch;
  }

  public static void main(String[] args) {
    Meter[] meters = new Meter[256];
    for (int i = 0; i < meters.length; i++) meters[i] = new Meter();
#if HEAD
    final int[] batch = makeBatch();
#else
    int[] batch = makeBatch();
#endif
    for (int hour = 0; hour < 11000; hour++) ingest(meters, batch, hour % 7);
    long sum = 0;
    for (Meter meter : meters) sum = sum * 31 + meter.mean() + meter.peak;
    System.out.println(sum);
  }
}
