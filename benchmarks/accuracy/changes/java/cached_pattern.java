// what: a regular expression is compiled once, where it was compiled for each line
// verdict: improved
// culprit: LogParser.level
// kind: cpu|alloc
import java.util.regex.Matcher;
import java.util.regex.Pattern;

class LogParser {
  private static final String FORMAT = "(?:\\d{4}-\\d\\d-\\d\\d|today|yesterday) (DEBUG|INFO|WARN|ERROR|FATAL) [a-zA-Z_.]+";
#if HEAD
  private static final Pattern LINE = Pattern.compile(FORMAT);
#endif

  int level(String line) {
#if HEAD
    Matcher matcher = LINE.matcher(line);
#else
    Matcher matcher = Pattern.compile(FORMAT).matcher(line);
#endif
    return matcher.lookingAt() ? matcher.end(1) - matcher.start(1) : 0;
  }
}

public class Main {
  public static void main(String[] args) {
    String[] lines = {"today INFO net.up", "today ERROR disk.full", "no level here"};
    LogParser parser = new LogParser();
    long total = 0;
    for (int i = 0; i < 600_000; i++) total += parser.level(lines[i % lines.length]);
    System.out.println(total);
  }
}
