// what: Checkout.total asks the unchanged tax table for each group of lines, not once an order; discounts and rounding are tidied.
// verdict: regressed
// culprit: Checkout.total
// kind: cpu
class TaxTable {
    final int[] rules = new int[300];
    TaxTable() {
        for (int i = 0; i < rules.length; i++) rules[i] = i * 7919;
    }
    int rate(int region) {
        int key = region;
        for (int rule : rules) key = (key ^ (key >>> 9)) * 40503 + rule;
        return key & 31;
    }
}
class Checkout {
    final TaxTable taxes = new TaxTable();
    long discounted(int[] prices, int from) {
        long sum = 0;
        for (int i = from; i < from + 64; i++) {
#if HEAD
            int price = prices[i];
            sum += price - price / 10;
#else
            sum += prices[i] - prices[i] / 10;
#endif
        }
        return sum;
    }
    static long round(long hundredths) {
#if HEAD
        final long half = 50;
        return (hundredths + half) / 100;
#else
        return (hundredths + 50) / 100;
#endif
    }
    long total(int[] prices, int region) {
        long sum = 0;
#if HEAD
        for (int from = 0; from < prices.length; from += 64)
            sum += round(discounted(prices, from) * (100 + taxes.rate(region)));
#else
        int rate = taxes.rate(region);
        for (int from = 0; from < prices.length; from += 64)
            sum += round(discounted(prices, from) * (100 + rate));
#endif
        return sum;
    }
}
public class Main {
    public static void main(String[] args) {
        Checkout checkout = new Checkout();
        int[] prices = new int[128];
        for (int i = 0; i < prices.length; i++) prices[i] = 199 + i * 13;
        long revenue = 0;
        for (int order = 0; order < 650000; order++) revenue += checkout.total(prices, order);
        System.out.println(revenue);
    }
}
