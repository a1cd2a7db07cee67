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
      default -> idle();
    }
  }
}

class Copier {
  static byte[] copy() {
    return Subjects.BUFFER.clone();
  }
}
