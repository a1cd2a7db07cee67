// what: Filter.accepts compiles its pattern for each line; the parser and the digest are tidied.
// verdict: regressed
// culprit: Filter.accepts
// kind: cpu|alloc
import java.util.regex.Pattern;

class Filter {
    static final String RULE = "/(api|admin)/v[0-9]+/";
    static final Pattern COMPILED = Pattern.compile(RULE);
    static boolean accepts(String path) {
#if HEAD
        return Pattern.compile(RULE).matcher(path).lookingAt();
#else
        return COMPILED.matcher(path).lookingAt();
#endif
    }
}
class Parser {
    static String path(String line) {
#if HEAD
        int start = line.indexOf(' ') + 1;
        return line.substring(start, line.indexOf(' ', start));
#else
        int i = line.indexOf(' ');
        return line.substring(i + 1, line.indexOf(' ', i + 1));
#endif
    }
    static long digest(String line) {
        long hash = 17;
        for (int i = 0; i < line.length(); i++) {
#if HEAD
            hash = mix(hash, line.charAt(i));
#else
            hash = (hash ^ (hash >>> 23)) * 1099511628211L + line.charAt(i);
#endif
        }
        return hash;
    }
#if HEAD
    static long mix(long hash, char c) { return (hash ^ (hash >>> 23)) * 1099511628211L + c; }
#endif
}
public class Main {
    static long scan(String[] lines) {
        long total = 0;
        for (String line : lines) {
            total += Parser.digest(line);
            if (Filter.accepts(Parser.path(line))) total++;
        }
        return total;
    }
    public static void main(String[] args) {
        String[] lines = new String[1000];
        for (int i = 0; i < lines.length; i++)
            lines[i] = "GET /" + (i % 3 == 0 ? "static" : "api") + "/v2/" + i + " HTTP/1.1 " + "agent=browser; ".repeat(10);
        long total = 0;
        for (int pass = 0; pass < 750; pass++) total += scan(lines);
        System.out.println(total);
    }
}
