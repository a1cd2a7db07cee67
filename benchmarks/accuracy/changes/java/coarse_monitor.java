// what: a monitor that guarded only an update now also covers a slow lookup
// verdict: regressed
// culprit: Catalog.refresh
// kind: lock|blocked
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

class Catalog {
  private final Map<Integer, Long> prices = new HashMap<>();

  private static long fetch(int item) {
    LockSupport.parkNanos(500_000);
    return item * 7L;
  }

  void refresh(int item) {
#if HEAD
    synchronized (prices) {
      prices.put(item, fetch(item));
    }
#else
    long price = fetch(item);
    synchronized (prices) {
      prices.put(item, price);
    }
#endif
  }

  int size() {
    return prices.size();
  }
}

public class Main {
  public static void main(String[] args) throws InterruptedException {
    Catalog catalog = new Catalog();
    List<Thread> threads = new ArrayList<>();
    for (int number = 0; number < 4; number++) {
      int first = number * 300;
      threads.add(new Thread(() -> {
        for (int item = first; item < first + 300; item++) catalog.refresh(item);
      }));
    }
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    System.out.println(catalog.size());
  }
}
