// what: the hot method and its class were renamed, and a comment was added
// verdict: none
#if HEAD
/** Counts the steps of the Collatz sequence. */
class Hailstone {
  static int length(long value) {
#else
class Collatz {
  static int steps(long value) {
#endif
    int steps = 0;
    for (; value != 1; steps++) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    return steps;
  }
}

public class Main {
  public static void main(String[] args) {
    long total = 0;
#if HEAD
    for (int start = 1; start < 1_000_000; start++) total += Hailstone.length(start);
#else
    for (int start = 1; start < 1_000_000; start++) total += Collatz.steps(start);
#endif
    System.out.println(total);
  }
}
