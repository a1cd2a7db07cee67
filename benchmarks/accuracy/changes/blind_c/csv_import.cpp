// what: Header lookup takes the column list by value to sort it; digit parsing gains a helper and a local is renamed.
// verdict: regressed
// culprit: columnIndex
// kind: alloc|cpu
#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>
using Columns = std::vector<std::string>;
#if HEAD
static bool isDigit(char c) { return c >= '0' && c <= '9'; }
#endif
__attribute__((noinline)) long parseAmount(std::string_view text) {
    long value = 0;
    for (char c : text) {
#if HEAD
        if (isDigit(c)) value = value * 10 + (c - '0');
#else
        if (c >= '0' && c <= '9') value = value * 10 + (c - '0');
#endif
    }
    return value;
}
__attribute__((noinline)) void splitRow(std::string_view row, std::vector<std::string_view>& out) {
    out.clear();
    size_t start = 0;
    for (size_t i = 0; i < row.size(); i++) {
        if (row[i] != ',') continue;
#if HEAD
        size_t width = i - start;
        out.push_back(row.substr(start, width));
#else
        size_t n = i - start;
        out.push_back(row.substr(start, n));
#endif
        start = i + 1;
    }
}
#if HEAD
size_t columnIndex(Columns columns, const std::string& name) {
    std::sort(columns.begin(), columns.end());
#else
size_t columnIndex(const Columns& columns, const std::string& name) {
#endif
    return std::find(columns.begin(), columns.end(), name) - columns.begin();
}
int main() {
    Columns columns{"account_identifier", "billing_period_start", "gross_amount_in_cents", "tax_amount_in_cents"};
    std::vector<std::string> rows(500);
    for (size_t r = 0; r < rows.size(); r++)
        for (int c = 0; c < 16; c++) rows[r] += std::to_string((r * 7919 + c * 104729) % 10000019) + ",";
    std::vector<std::string_view> fields;
    long total = 0;
    for (int pass = 0; pass < 1200; pass++) {
        for (const auto& row : rows) {
            splitRow(row, fields);
            for (auto field : fields) total += parseAmount(field) & 1;
            total += parseAmount(fields[columnIndex(columns, columns[2])]);
        }
    }
    std::printf("%ld\n", total);
}
