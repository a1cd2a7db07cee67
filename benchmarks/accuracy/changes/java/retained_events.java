// what: a window keeps a million events where it kept a thousand; the same allocations now survive each collection
// verdict: regressed
// culprit: Window.add|CAPACITY
// kind: gc
class Event {
  final long[] fields;

  Event(long key) {
    fields = new long[] {key, key >>> 8, key >>> 16};
  }
}

class Window {
#if HEAD
  private static final int CAPACITY = 1 << 20;
#else
  private static final int CAPACITY = 1 << 10;
#endif
  private final Event[] events = new Event[CAPACITY];
  private int next;

  void add(long key) {
    events[next++ % CAPACITY] = new Event(key);
  }

  long newest() {
    return events[(next - 1) % CAPACITY].fields[1];
  }
}

public class Main {
  static long mix(long key) {
    for (int i = 0; i < 12; i++) key = key * 31 + (key >>> 7);
    return key;
  }

  public static void main(String[] args) {
    Window window = new Window();
    long key = 1;
    for (int i = 0; i < 10_000_000; i++) window.add(key = mix(key + i));
    System.out.println(window.newest());
  }
}
