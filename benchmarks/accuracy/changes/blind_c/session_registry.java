// what: Registry.login becomes synchronized as a whole, so key derivation runs under the lock; the hasher and worker are tidied.
// verdict: regressed
// culprit: Registry.login
// kind: lock
import java.util.HashMap;
import java.util.Map;

class Hasher {
    static long derive(long key) {
        for (int round = 0; round < 500000; round++) {
#if HEAD
            key = stir(key) + round;
#else
            key = (key ^ (key >>> 31)) * 0x9e3779b97f4a7c15L + round;
#endif
        }
        return key;
    }
#if HEAD
    static long stir(long key) { return (key ^ (key >>> 31)) * 0x9e3779b97f4a7c15L; }
#endif
}
class Registry {
    final Map<Integer, Long> sessions = new HashMap<>();
#if HEAD
    synchronized void login(int user) {
        if (!sessions.containsKey(user)) sessions.put(user, Hasher.derive(user));
    }
#else
    void login(int user) {
        long token = Hasher.derive(user);
        synchronized (this) {
            sessions.put(user, token);
        }
    }
#endif
}

public class Main {
    static void serve(Registry registry, int first) {
#if HEAD
        for (int user = first; user < 900; user += 2) registry.login(user);
#else
        for (int i = 0; i < 450; i++) registry.login(first + 2 * i);
#endif
    }
    public static void main(String[] args) throws InterruptedException {
        Registry registry = new Registry();
        Thread[] workers = new Thread[2];
        for (int i = 0; i < workers.length; i++) {
            int first = i;
            workers[i] = new Thread(() -> serve(registry, first));
            workers[i].start();
        }
        for (Thread worker : workers) worker.join();
        long total = 0;
        for (long token : registry.sessions.values()) total += token;
        System.out.println(total);
    }
}
