// what: readers take the write half of a read-write lock, so they no longer run together
// verdict: regressed
// culprit: Index.score
// kind: lock
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

class Index {
  private final ReentrantReadWriteLock guard = new ReentrantReadWriteLock(true);
  private final int[] weights = new int[200_000];

  long score(int query) {
#if HEAD
    Lock lock = guard.writeLock();
#else
    Lock lock = guard.readLock();
#endif
    lock.lock();
    try {
      return scan(query);
    } finally {
      lock.unlock();
    }
  }

  private long scan(int query) {
    long sum = query;
    for (int weight : weights) sum = sum * 31 + (weight ^ query);
    return sum;
  }
}

public class Main {
  public static void main(String[] args) throws Exception {
    Index index = new Index();
    ExecutorService pool = Executors.newFixedThreadPool(2);
    List<Future<Long>> results = new ArrayList<>();
    for (int number = 0; number < 2; number++) {
      results.add(pool.submit(() -> {
        long total = 0;
        for (int query = 0; query < 2000; query++) total += index.score(query);
        return total;
      }));
    }
    for (Future<Long> result : results) System.out.println(result.get());
    pool.shutdown();
  }
}
