// what: Spool.append stops flushing after every sample; the smoother gains a helper and a check is reordered.
// verdict: improved
// culprit: Spool.append
// kind: kernel
import java.io.*;

class Spool implements Closeable {
    final DataOutputStream out;
    Spool(File file) throws IOException {
        out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)));
    }
    void append(long value) throws IOException {
        out.writeLong(value);
#if HEAD
#else
        out.flush();
#endif
    }
    public void close() throws IOException {
        out.close();
    }
}
class Smoother {
    long level;
    long update(int tick) {
        long value = level;
        for (int i = 0; i < 600; i++) {
#if HEAD
            value = decay(value) + (tick ^ i);
#else
            value = (value * 61 >> 6) + (tick ^ i);
#endif
        }
        return level = value;
    }
#if HEAD
    static long decay(long value) { return value * 61 >> 6; }
#endif
}
public class Main {
    static boolean reportable(long value, int tick) {
#if HEAD
        return tick > 0 && value >= 0;
#else
        return value >= 0 && tick > 0;
#endif
    }
    public static void main(String[] args) throws IOException {
        File file = new File("metrics.tmp");
        Smoother smoother = new Smoother();
        try (Spool spool = new Spool(file)) {
            for (int tick = 0; tick < 420000; tick++) {
                long value = smoother.update(tick);
                if (reportable(value, tick)) spool.append(value);
            }
        }
        System.out.println(file.length() + smoother.level);
        file.delete();
    }
}
