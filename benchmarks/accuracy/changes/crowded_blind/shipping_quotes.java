// what: the cache of quotes evicts by insertion and no longer by use, so popular routes are priced again; pricing is tidied
// verdict: regressed
// culprit: QuoteCache|price|quote
// kind: cpu
// causal: super(2 * capacity);
public class Main {
#if HEAD
  static final int CACHED_ROUTES = 64;
  static final QuoteCache cache = new QuoteCache(CACHED_ROUTES);
#else
  static final QuoteCache cache = new QuoteCache(64);
#endif

  static long quote(int route) {
    Long known = cache.get(route);
    if (known != null) return known;
#if HEAD
    long cents = Tariff.price(route, Tariff.CARRIERS);
#else
    long cents = Tariff.price(route);
#endif
    cache.put(route, cents);
    return cents;
  }

  public static void main(String[] args) {
    long sum = 0;
    int seed = 12;
    for (int order = 0; order < 1400000; order++) {
      seed = seed * 1664525 + 1013904223;
      boolean rare = (seed >>> 8) % 100 == 0;
#if HEAD
      int route = rare ? 100 + (seed >>> 16) : (seed >>> 16) % 56;
      sum += quote(route);
#else
      sum += quote(rare ? 100 + (seed >>> 16) : (seed >>> 16) % 56);
#endif
    }
    System.out.println(sum);
  }
}
// file: QuoteCache.java
import java.util.LinkedHashMap;
import java.util.Map;

final class QuoteCache extends LinkedHashMap<Integer, Long> {
#if HEAD
  private static final long serialVersionUID = 1;
#endif
  private final int capacity;

  QuoteCache(int capacity) {
#if HEAD
    super(2 * capacity);
#else
    super(2 * capacity, 0.75f, true);
#endif
    this.capacity = capacity;
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<Integer, Long> eldest) {
    return size() > capacity;
  }
}
// file: Tariff.java
final class Tariff {
#if HEAD
  static final int CARRIERS = 4000;

  static long price(int route, int carriers) {
#else
  static long price(int route) {
#endif
    long best = Long.MAX_VALUE, state = route + 1;
#if HEAD
    for (int carrier = 0; carrier < carriers; carrier++) {
#else
    for (int carrier = 0; carrier < 4000; carrier++) {
#endif
      state = state * 6364136223846793005L + 1442695040888963407L;
      best = Math.min(best, 500 + (state >>> 40) % 900000);
    }
    return best;
  }
}
