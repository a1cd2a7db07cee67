// what: the separator becomes a pattern for runs of spaces, so String.split leaves its fast path and compiles it for every line
// verdict: regressed
// culprit: parse|SEPARATOR
// kind: cpu|alloc|gc
// causal: SEPARATOR = " +"
public class Main {
#if HEAD
  static final String SEPARATOR = " +";
#else
  static final String SEPARATOR = " ";
#endif
  static final String[] PATHS = {"/", "/cart", "/search", "/img/logo.png", "/api/items"};

  static final class Hit {
    String path;
    int status;
#if HEAD
    int bytes;
#else
    int size;
#endif
  }

  static Hit parse(String line) {
    String[] fields = line.split(SEPARATOR);
#if HEAD
    if (fields.length < 4) throw new IllegalArgumentException(line);
#endif
    Hit hit = new Hit();
    hit.path = fields[1];
    hit.status = Integer.parseInt(fields[2]);
#if HEAD
    hit.bytes = Integer.parseInt(fields[3]);
#else
    hit.size = Integer.parseInt(fields[3]);
#endif
    return hit;
  }

  static long weigh(Hit hit) {
#if HEAD
    return hit.status >= 400 ? 1 : hit.bytes + hit.path.length();
#else
    if (hit.status >= 400) return 1;
    return hit.size + hit.path.length();
#endif
  }

  static String[] sampleLines() {
    String[] lines = new String[512];
    for (int i = 0; i < lines.length; i++) {
#if HEAD
      StringBuilder line = new StringBuilder(48);
#else
      StringBuilder line = new StringBuilder();
#endif
      line.append(i % 9 == 0 ? "POST " : "GET ").append(PATHS[i % PATHS.length]);
      line.append(i % 13 == 0 ? " 404 " : " 200 ").append(i * 7919 % 60000);
      lines[i] = line.toString();
    }
    return lines;
  }

  public static void main(String[] args) {
    String[] lines = sampleLines();
    long sum = 0;
    for (int i = 0; i < 300000; i++) {
#if HEAD
      sum += weigh(parse(lines[i % lines.length]));
#else
      sum += weigh(parse(lines[i % 512]));
#endif
    }
    System.out.println(sum);
  }
}
