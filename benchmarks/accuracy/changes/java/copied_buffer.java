// what: a getter returns a defensive copy of a 32 KB buffer; Flight Recorder cannot sample the copy
// verdict: regressed
// culprit: Segment.bytes
// kind: alloc|gc|cpu
import java.util.Random;

class Segment {
  private final byte[] bytes = new byte[32 << 10];

  Segment(Random random) {
    random.nextBytes(bytes);
  }

  byte[] bytes() {
#if HEAD
    return bytes.clone();
#else
    return bytes;
#endif
  }
}

public class Main {
  static long checksum(byte[] bytes, int from) {
    long sum = 0;
    for (int i = from; i < from + 2048; i++) sum = sum * 31 + bytes[i];
    return sum;
  }

  public static void main(String[] args) {
    Segment segment = new Segment(new Random(1));
    long total = 0;
    for (int i = 0; i < 120_000; i++) total += checksum(segment.bytes(), i % 15 * 2048);
    System.out.println(total);
  }
}
