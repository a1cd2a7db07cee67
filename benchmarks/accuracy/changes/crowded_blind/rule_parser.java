// what: the parser's backtracking exception no longer records a stack trace; the parser itself is tidied
// verdict: improved
// culprit: Mismatch|expect
// kind: cpu|alloc
// causal: super(null, null, false, false);
public class Main {
  static final class Mismatch extends Exception {
    Mismatch() {
#if HEAD
      super(null, null, false, false);
#else
      super();
#endif
    }
  }

  static final class Parser {
    final String text;
    int at;

    Parser(String text) {
      this.text = text;
    }

#if HEAD
    char peek() {
      return text.charAt(at);
    }

#endif
    void expect(char wanted) throws Mismatch {
#if HEAD
      if (peek() != wanted) throw new Mismatch();
#else
      if (text.charAt(at) != wanted) throw new Mismatch();
#endif
      at++;
    }

    long number() {
      long value = 0;
#if HEAD
      for (; Character.isDigit(peek()); at++) value = value * 10 + peek() - '0';
#else
      while (Character.isDigit(text.charAt(at))) value = value * 10 + text.charAt(at++) - '0';
#endif
      return value;
    }

    long term() {
#if HEAD
      final int start = at;
#else
      int start = at;
#endif
      try {
        long low = number();
        expect('-');
        return number() - low + 1;
      } catch (Mismatch notARange) {
        at = start;
        return number() % 2;
      }
    }

    long list() {
      long total = term();
#if HEAD
      while (text.charAt(at++) != ';') total += term();
#else
      while (text.charAt(at++) == ',') total += term();
#endif
      return total;
    }
  }

  public static void main(String[] args) {
    String[] rules = {"1000-1999,8080,3000-3010,20-21;", "5000-5100,6000-6063,137-139;", "443,49152-65535,67-68;"};
    long sum = 0;
#if HEAD
    for (int i = 0; i < 950000; i++) sum += new Parser(rules[i % rules.length]).list();
#else
    for (int i = 0; i < 950000; i++) sum += new Parser(rules[i % 3]).list();
#endif
    System.out.println(sum);
  }
}
