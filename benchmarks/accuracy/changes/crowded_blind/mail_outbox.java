// what: a properties file lowers the batch size, so the outbox waits for more round trips; signing is tidied
// verdict: regressed
// culprit: flush|send|outbox.properties
// kind: blocked
// causal: batch.size=20
import java.io.FileReader;
import java.util.Properties;

public class Main {
  public static void main(String[] args) throws Exception {
    Properties settings = new Properties();
#if HEAD
    try (FileReader reader = new FileReader("outbox.properties")) {
      settings.load(reader);
    }
#else
    settings.load(new FileReader("outbox.properties"));
#endif
    Outbox outbox = new Outbox(Integer.parseInt(settings.getProperty("batch.size")));
    for (int recipient = 0; recipient < 4000; recipient++) outbox.send(recipient);
    outbox.flush();
#if HEAD
    System.out.println(outbox.receipt());
#else
    System.out.println(outbox.receipt);
#endif
  }
}
// file: Outbox.java
final class Outbox {
  private final long[] pending;
  private int count;
#if HEAD
  private long receipt;
#else
  long receipt;
#endif

  Outbox(int batchSize) {
    pending = new long[batchSize];
  }

#if HEAD
  long receipt() {
    return receipt;
  }

#endif
  private static long sign(long message) {
#if HEAD
    for (int round = 0; round < 2000; round++) {
      message ^= message >>> 31;
      message = message * 0x9e3779b97f4a7c15L + round;
    }
#else
    for (int round = 0; round < 2000; round++) message = (message ^ (message >>> 31)) * 0x9e3779b97f4a7c15L + round;
#endif
    return message;
  }

  void send(int recipient) throws InterruptedException {
    pending[count++] = sign(recipient);
    if (count == pending.length) flush();
  }

  void flush() throws InterruptedException {
#if HEAD
    if (count == 0) return;
#endif
    Thread.sleep(2); // The relay's round trip.
    for (int i = 0; i < count; i++) receipt = receipt * 31 + pending[i];
    count = 0;
  }
}
// file: outbox.properties
#if HEAD
sender=letters@example.invalid
#else
sender=news@example.invalid
#endif
retries=3
#if HEAD
batch.size=20
#else
batch.size=80
#endif
