// what: a predicate now rejects spaces, so its unchanged caller takes the escaping path
// verdict: regressed
// culprit: is_plain
// kind: cpu
#include <cctype>
#include <cstdio>
#include <string>
#include <vector>

__attribute__((noinline)) bool is_plain(const std::string& field) {
  for (char c : field) {
#if HEAD
    if (c <= ' ' || c == '"') return false;
#else
    if (c < ' ' || c == '"') return false;
#endif
  }
  return true;
}

__attribute__((noinline)) void append_escaped(std::string& out, const std::string& field) {
  for (unsigned char c : field) {
    char code[8];
    if (isalnum(c))
      out += c;
    else
      out.append(code, snprintf(code, sizeof code, "\\u%04x", c));
  }
}

__attribute__((noinline)) void write_row(std::string& out, const std::vector<std::string>& row) {
  out.clear();
  for (const auto& field : row) {
    if (is_plain(field))
      out += field;
    else
      append_escaped(out, field);
    out += ',';
  }
}

int main() {
  const std::vector<std::string> row = {"2024-03-01T10:15:00Z", "warehouse-north-17", "left at the door",
                                        "tracking/8841/2209/confirmed", "size\t12"};
  std::string out;
  size_t bytes = 0;
  for (int i = 0; i < 800000; ++i) {
    write_row(out, row);
    bytes += out.size();
  }
  printf("%zu\n", bytes);
}
