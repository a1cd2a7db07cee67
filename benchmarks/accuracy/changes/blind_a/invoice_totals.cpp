// what: the unchanged tax table search now runs for each line, not once for each invoice
// verdict: regressed
// culprit: total_invoice
// kind: cpu
#include <cstdio>
#include <random>
#include <vector>

struct Region {
  int first_postcode, last_postcode, rate;
};
struct Invoice {
  int postcode;
  std::vector<int> cents;
};

__attribute__((noinline)) int find_tax_rate(const std::vector<Region>& regions, int postcode) {
  for (const auto& region : regions)
    if (postcode >= region.first_postcode && postcode <= region.last_postcode) return region.rate;
  return 0;
}

__attribute__((noinline)) long format_amount(long cents) {
  char text[32];
  return snprintf(text, sizeof text, "%ld.%02ld", cents / 100, cents % 100);
}

__attribute__((noinline)) long total_invoice(const Invoice& invoice, const std::vector<Region>& regions) {
  long width = 0;
#if HEAD
  for (size_t i = 0; i < invoice.cents.size(); ++i) {
    const int rate = find_tax_rate(regions, invoice.postcode + i % 2);
    width += format_amount(invoice.cents[i] * (100 + rate) / 100);
  }
#else
  const int rate = find_tax_rate(regions, invoice.postcode);
  for (int cents : invoice.cents) width += format_amount(cents * (100 + rate) / 100);
#endif
  return width;
}

int main() {
  std::vector<Region> regions;
  for (int i = 0; i < 400; ++i) regions.push_back({i * 100, i * 100 + 99, 5 + i % 17});
  std::mt19937 random(1);
  Invoice invoice{0, std::vector<int>(12)};
  for (int& cents : invoice.cents) cents = random() % 90000;
  long sum = 0;
  for (int i = 0; i < 110000; ++i) {
    invoice.postcode = random() % 20000 * 2;
    sum += total_invoice(invoice, regions);
  }
  printf("%ld\n", sum);
}
