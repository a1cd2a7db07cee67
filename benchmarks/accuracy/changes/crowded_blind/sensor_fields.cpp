// what: a missing reading is now reported by an exception; the throw and the catch change the output when undone apart
// verdict: regressed
// culprit: parse_reading|sum_line
// kind: cpu|alloc
// causal: throw BadReading{
#include <cstdio>
#include <string_view>
#include <vector>

#if HEAD
struct BadReading { size_t length; };
#endif
struct Totals { long sum = 0, missing = 0, fields = 0; };

#if HEAD
static bool is_digit(char c) { return unsigned(c - '0') < 10; }
#else
static bool digit(char c) { return c >= '0' && c <= '9'; }
#endif

long parse_reading(std::string_view field) {
  long value = 0;
  for (char c : field) {
#if HEAD
    if (!is_digit(c))
      throw BadReading{field.size()};
#else
    if (!digit(c))
      return -1;
#endif
    value = value * 10 + (c - '0');
  }
  return value;
}

void sum_line(Totals& totals, std::string_view line) {
#if HEAD
  while (!line.empty()) {
#else
  while (line.size() > 0) {
#endif
    size_t end = 0;
    while (line[end] != ';') ++end;
#if HEAD
    try {
      totals.sum += parse_reading(line.substr(0, end));
    } catch (const BadReading&) {
      ++totals.missing;
    }
#else
    long value = parse_reading(line.substr(0, end));
    if (value < 0) ++totals.missing;
    else totals.sum += value;
#endif
    ++totals.fields;
#if HEAD
    line.remove_prefix(end + 1);
#else
    line = line.substr(end + 1);
#endif
  }
}

std::vector<char> make_line() {
  std::vector<char> line;
#if HEAD
  line.reserve(1 << 18);
#endif
  unsigned seed = 3;
  for (int i = 0; i < 40000; ++i) {
    seed = seed * 1664525 + 1013904223;
    char text[16];
    int size = (seed >> 9) % 150 ? snprintf(text, sizeof text, "%u;", (seed >> 12) >> (seed >> 28)) : snprintf(text, sizeof text, "n/a;");
    line.insert(line.end(), text, text + size);
  }
  return line;
}

int main() {
#if HEAD
  const auto line = make_line();
#else
  std::vector<char> line = make_line();
#endif
  Totals totals;
  for (int i = 0; i < 200; ++i) sum_line(totals, {line.data(), line.size()});
  printf("%ld %ld %ld\n", totals.sum, totals.missing, totals.fields);
}
