// what: a queue is an ArrayList that is emptied from the front; the time is in System.arraycopy, which is never sampled
// verdict: regressed
// culprit: Backlog.take
// kind: cpu
import java.util.ArrayDeque;
import java.util.ArrayList;

class Backlog {
#if HEAD
  private final ArrayList<Integer> items = new ArrayList<>();
#else
  private final ArrayDeque<Integer> items = new ArrayDeque<>();
#endif

  void put(Integer item) {
    items.add(item);
  }

  Integer take() {
#if HEAD
    return items.remove(0);
#else
    return items.remove();
#endif
  }
}

public class Main {
  static long process(int item) {
    long hash = item;
    for (int i = 0; i < 600; i++) hash = hash * 31 + (hash >>> 7);
    return hash;
  }

  public static void main(String[] args) {
    Backlog backlog = new Backlog();
    for (int item = 0; item < 12_000; item++) backlog.put(item);
    long total = 0;
    for (int step = 0; step < 300_000; step++) {
      Integer item = backlog.take();
      total += process(item);
      backlog.put(item);
    }
    System.out.println(total);
  }
}
