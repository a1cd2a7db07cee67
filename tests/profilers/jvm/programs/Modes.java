package sample;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** An operation sleeps for 5 ms and then spins. Only `measured` may show in a profile: no fixture and no warm-up. */
@State(Scope.Thread)
@BenchmarkMode(Mode.All)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(value = 5, jvmArgsAppend = {"-Dneeded=a b", "-Xmx128m"})
@Warmup(iterations = 2, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 100, timeUnit = TimeUnit.MILLISECONDS)
public class Modes {
  @Param({"a,b", "\u00e9 \ud83d\ude00"})
  public String text;

  int iteration;
  long sink;

  static long spin(int rounds) {
    long hash = 1;
    for (int i = 0; i < rounds; i++) hash = hash * 31 + (hash >>> 7);
    return hash;
  }

  @Setup(Level.Iteration)
  public void beforeIteration() {
    if (!"a b".equals(System.getProperty("needed"))) throw new IllegalStateException("the property is missing");
    iteration++;
    sink += spin(20_000_000);
  }

  @Setup(Level.Invocation)
  public void beforeInvocation() {
    sink += spin(3_000_000);
  }

  long warmingUp() {
    return spin(10_000_000);
  }

  long measured() {
    return spin(10_000_000);
  }

  @Benchmark
  public long work() throws InterruptedException {
    Thread.sleep(5);
    return iteration <= 2 ? warmingUp() : measured();
  }
}
