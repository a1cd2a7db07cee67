// what: the window's list becomes linked for cheap removal, so the indexed loop in another class walks it for every element
// verdict: regressed
// culprit: weightedMean|Window
// kind: cpu
// causal: new java.util.LinkedList<>()
public class Main {
  public static void main(String[] args) {
#if HEAD
    Window window = new Window(48);
#else
    Window window = new Window();
#endif
    long sum = 0;
    int seed = 8, price = 50000;
    for (int tick = 0; tick < 1200000; tick++) {
      seed = seed * 1664525 + 1013904223;
      price += (seed >>> 20) % 21 - 10;
      window.add(price);
#if HEAD
      sum += Indicators.trend(window.prices(), price);
#else
      sum += Indicators.signal(window.prices(), price);
#endif
    }
    System.out.println(sum);
  }
}
// file: Window.java
import java.util.List;

final class Window {
#if HEAD
  private final int capacity;
#else
  private final int capacity = 48;
#endif

  // The oldest price is first.
#if HEAD
  private final List<Integer> prices = new java.util.LinkedList<>();
#else
  private final List<Integer> prices = new java.util.ArrayList<>();
#endif

#if HEAD
  Window(int capacity) {
    this.capacity = capacity;
  }

#endif
  void add(int price) {
    if (prices.size() == capacity) prices.remove(0);
    prices.add(price);
  }

  List<Integer> prices() {
    return prices;
  }
}
// file: Indicators.java
import java.util.List;

final class Indicators {
  static long weightedMean(List<Integer> prices) {
    long total = 0, weights = 0;
#if HEAD
    for (int i = 0, count = prices.size(); i < count; i++) {
#else
    for (int i = 0; i < prices.size(); i++) {
#endif
      total += (i + 1L) * prices.get(i);
      weights += i + 1;
    }
#if HEAD
    return weights == 0 ? 0 : total / weights;
#else
    return total / weights;
#endif
  }

#if HEAD
  static int trend(List<Integer> prices, int last) {
#else
  static int signal(List<Integer> prices, int last) {
#endif
    return Long.signum(last - weightedMean(prices));
  }
}
