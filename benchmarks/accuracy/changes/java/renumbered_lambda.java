// what: a lambda for an error message was added, which changes the number of the hot lambda
// verdict: none
import java.util.Objects;
import java.util.function.LongUnaryOperator;

public class Main {
  static long repeat(LongUnaryOperator step, int times) {
    long value = 1;
    for (int i = 0; i < times; i++) value = step.applyAsLong(value);
    return value;
  }

  public static void main(String[] args) {
#if HEAD
    Objects.requireNonNull(args, () -> "no arguments");
#else
    Objects.requireNonNull(args, "no arguments");
#endif
    System.out.println(repeat(value -> {
      for (int i = 0; i < 1000; i++) value = value * 31 + (value >>> 7);
      return value;
    }, 300_000));
  }
}
