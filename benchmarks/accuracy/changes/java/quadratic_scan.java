// what: a filter's lambda looks for duplicates in a list, where it used a set
// verdict: regressed
// culprit: Deduplicator.distinct
// kind: cpu
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

class Deduplicator {
  List<String> distinct(List<String> keys) {
#if HEAD
    List<String> seen = new ArrayList<>();
    return keys.stream().filter(key -> !seen.contains(key) && seen.add(key)).collect(Collectors.toList());
#else
    Set<String> seen = new HashSet<>();
    return keys.stream().filter(key -> seen.add(key)).collect(Collectors.toList());
#endif
  }
}

public class Main {
  static List<String> keys(int round) {
    return IntStream.range(0, 2000).mapToObj(i -> "key-" + (i * 7 + round) % 1500).collect(Collectors.toList());
  }

  public static void main(String[] args) {
    long total = 0;
    for (int round = 0; round < 100; round++) total += new Deduplicator().distinct(keys(round)).size();
    System.out.println(total);
  }
}
