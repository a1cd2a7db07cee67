// what: Edit distance gains a minimum helper, the suggester's locals are renamed and it rejects an empty dictionary.
// verdict: none
class Distance {
    final int[] row = new int[32];
    int between(char[] a, char[] b) {
        for (int j = 0; j <= b.length; j++) row[j] = j;
        for (int i = 1; i <= a.length; i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length; j++) {
                int replace = diagonal + Math.min(1, a[i - 1] ^ b[j - 1]);
                diagonal = row[j];
#if HEAD
                row[j] = least(replace, diagonal + 1, row[j - 1] + 1);
#else
                row[j] = Math.min(Math.min(replace, diagonal + 1), row[j - 1] + 1);
#endif
            }
        }
        return row[b.length];
    }
#if HEAD
    static int least(int a, int b, int c) { return Math.min(Math.min(a, b), c); }
#endif
}
class Suggester {
    final Distance distance = new Distance();
    final char[][] words;
    Suggester(char[][] words) {
#if HEAD
        if (words.length == 0) throw new IllegalArgumentException("empty dictionary");
#endif
        this.words = words;
    }
    int nearest(char[] query) {
        int best = Integer.MAX_VALUE;
#if HEAD
        for (char[] candidate : words) best = Math.min(best, distance.between(query, candidate));
#else
        for (char[] w : words) best = Math.min(best, distance.between(query, w));
#endif
        return best;
    }
}
public class Main {
    static char[] word(int state) {
        char[] letters = new char[8 + state % 8];
        for (int i = 0; i < letters.length; i++) {
            state = state * 1664525 + 1013904223;
            letters[i] = (char) ('a' + (state >>> 16) % 26);
        }
        return letters;
    }
    public static void main(String[] args) {
        char[][] words = new char[1000][];
        for (int i = 0; i < words.length; i++) words[i] = word(i);
        Suggester suggester = new Suggester(words);
        long total = 0;
        for (int query = 0; query < 1600; query++) total += suggester.nearest(word(5000 + query));
        System.out.println(total);
    }
}
