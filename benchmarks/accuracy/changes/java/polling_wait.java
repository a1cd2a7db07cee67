// what: a client polls for its reply with a sleep, where it waited on the future
// verdict: regressed
// culprit: Client.call
// kind: blocked
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

class Client {
  private final ExecutorService server = Executors.newSingleThreadExecutor();

  private static long serve(int request) {
    long hash = request;
    for (int i = 0; i < 300_000; i++) hash = hash * 31 + (hash >>> 7);
    return hash;
  }

  long call(int request) throws Exception {
    Future<Long> reply = server.submit(() -> serve(request));
#if HEAD
    while (!reply.isDone()) Thread.sleep(2);
#endif
    return reply.get();
  }

  void close() {
    server.shutdown();
  }
}

public class Main {
  public static void main(String[] args) throws Exception {
    Client client = new Client();
    long total = 0;
    for (int request = 0; request < 300; request++) total += client.call(request);
    client.close();
    System.out.println(total);
  }
}
