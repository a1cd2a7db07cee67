import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;

/** Programs whose profiles are known. The first argument chooses one. */
public class Subjects {
  static final Object MONITOR = new Object();
  static final ReentrantLock LOCK = new ReentrantLock(true);
  static final byte[] BUFFER = new byte[64 << 10];
  static volatile Object kept;

  static void spin(int milliseconds) {
    long end = System.nanoTime() + milliseconds * 1_000_000L;
    long hash = 1;
    while (System.nanoTime() < end) {
      for (int i = 0; i < 20_000; i++) hash = hash * 31 + (hash >>> 7);
    }
    kept = hash;
  }

  static void nap(int milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static void idle() {
    nap(100_000);
  }

  static void descend(int depth) {
    if (depth == 0) spin(300);
    else descend(depth - 1);
  }

  static void underMonitor() {
    synchronized (MONITOR) {
      nap(2);
    }
  }

  static void underLock() {
    LOCK.lock();
    nap(2);
    LOCK.unlock();
  }

  static void contend(Runnable step) throws InterruptedException {
    Thread[] threads = new Thread[3];
    for (int number = 0; number < threads.length; number++) {
      threads[number] = new Thread(() -> {
        for (int i = 0; i < 20; i++) step.run();
      }, "contender");
      threads[number].start();
    }
    for (Thread thread : threads) thread.join();
  }

  static void handle() throws InterruptedException {
    for (int i = 0; i < 100; i++) kept = Copier.copy();
    contend(Subjects::underMonitor);
  }

  static void serve() throws Exception {
    ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    descend(1);
    Files.writeString(Path.of("port"), "" + listener.getLocalPort());
    while (true) {
      try (Socket link = listener.accept()) {
        while (link.getInputStream().read() >= 0) {
          handle();
          link.getOutputStream().write('\n');
        }
      }
    }
  }

  static void ask() throws Exception {
    int port = Integer.parseInt(Files.readString(Path.of("port")));
    try (Socket link = new Socket(InetAddress.getLoopbackAddress(), port)) {
      for (int i = 0; i < 8; i++) {
        link.getOutputStream().write(0);
        link.getInputStream().read();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "mixed" -> {
        Thread idle = new Thread(Subjects::idle, "idle");
        idle.setDaemon(true);
        idle.start();
        Thread worker = new Thread(() -> descend(200), "worker");
        worker.start();
        worker.join();
        nap(300);
        System.out.println("done");
        System.exit(7);
      }
      case "locks" -> {
        contend(Subjects::underMonitor);
        contend(Subjects::underLock);
      }
      case "copy" -> {
        for (int i = 0; i < 16_000; i++) kept = Copier.copy();
      }
      case "clear" -> kept = Clearer.run();
      case "serve" -> serve();
      case "ask" -> ask();
      case "forever" -> {
        Files.writeString(Path.of("ready"), "");
        while (true) {
          handle();
          descend(100);
        }
      }
      case "one-shape" -> kept = Shapes.measure(false);
      case "many-shapes" -> kept = Shapes.measure(true);
      case "hang" -> {
        // The recorder flushes once a second.
        new ProcessBuilder("sh", "-c", "sleep 4; kill -9 " + ProcessHandle.current().pid()).start();
        idle();
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
  }
}

class Copier {
  static byte[] copy() {
    return Subjects.BUFFER.clone();
  }
}

/** Nearly all its time is the clearing of arrays. */
class Clearer {
  static int[] kept;

  static int[] scratch() {
    return new int[2000];
  }

  static long mix(long hash) {
    for (int i = 0; i < 40; i++) hash = hash * 31 + (hash >>> 7);
    return hash;
  }

  static long run() {
    long total = 1;
    for (int i = 0; i < 1_000_000; i++) {
      total = mix(total + i);
      kept = scratch();
      total = mix(total);
    }
    return total;
  }
}

/** Both variants measure the same squares. One has first shown the JIT other shapes at that call. */
class Shapes {
  interface Shape {
    long area();
  }

  record Square(long side) implements Shape {
    public long area() {
      return side * side;
    }
  }

  static long total(Shape[] shapes) {
    long sum = 0;
    for (Shape shape : shapes) sum += shape.area();
    return sum;
  }

  static long measure(boolean mixFirst) {
    Shape[] squares = new Shape[100];
    for (int i = 0; i < squares.length; i++) squares[i] = new Square(i);
    Shape[] mixed = {squares[0], () -> 1, () -> 2, () -> 3};
    long sum = 0;
    for (int i = 0; mixFirst && i < 50_000; i++) sum += total(mixed);
    for (int i = 0; i < 1_500_000; i++) sum += total(squares);
    return sum;
  }
}
