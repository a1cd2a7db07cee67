// what: The cache's miss path moves into a method, the eviction test is flipped and the loader's locals are renamed.
// verdict: none
import java.util.LinkedHashMap;
import java.util.Map;

class Loader {
    static long load(int key) {
#if HEAD
        long row = key;
        for (int column = 0; column < 200; column++) row = (row ^ (row >>> 17)) * 1099511628211L + column;
        return row;
#else
        long r = key;
        for (int c = 0; c < 200; c++) r = (r ^ (r >>> 17)) * 1099511628211L + c;
        return r;
#endif
    }
}
class Cache extends LinkedHashMap<Integer, Long> {
    static final int CAPACITY = 2048;
    long misses;
    Cache() {
        super(4096, 0.75f, true);
    }
    @Override
    protected boolean removeEldestEntry(Map.Entry<Integer, Long> eldest) {
#if HEAD
        return CAPACITY < size();
#else
        return size() > CAPACITY;
#endif
    }
    long fetch(int key) {
        Long cached = get(key);
#if HEAD
        return cached != null ? cached : loadAndStore(key);
    }
    long loadAndStore(int key) {
#else
        if (cached != null) return cached;
#endif
        misses++;
        long value = Loader.load(key);
        put(key, value);
        return value;
    }
}
public class Main {
    public static void main(String[] args) {
        Cache cache = new Cache();
        long total = 0;
        int state = 1;
        for (int request = 0; request < 2000000; request++) {
            state = state * 1664525 + 1013904223;
            total += cache.fetch(state >>> 20);
        }
        System.out.println(total);
        System.out.println(cache.misses);
    }
}
