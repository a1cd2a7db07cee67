package example;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(jvmArgsAppend = "-Xmx256m")
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class SerializerBenchmark {
  @Param({"ascii", "chinese"})
  public String alphabet;

  private final StringSerializer serializer = new StringSerializer();
  private final ByteBuffer buffer = ByteBuffer.allocate(1024);
  private String text;

  @Setup
  public void prepare() {
    text = (alphabet.equals("ascii") ? "word" : "\u6d4b\u8bd5\u6587\u672c").repeat(32);
    write();
  }

  @Benchmark
  public ByteBuffer write() {
    serializer.write(text, buffer.clear());
    return buffer;
  }

  @Benchmark
  public String read() {
    return serializer.read(buffer.clear());
  }
}
