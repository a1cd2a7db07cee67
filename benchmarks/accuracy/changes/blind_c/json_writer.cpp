// what: Writer::string loses its bulk copy for text with no escapes; number formatting and the record writer are tidied.
// verdict: regressed
// culprit: Writer::string
// kind: cpu
#include <charconv>
#include <cstdio>
#include <string>
#include <vector>
struct Writer {
    std::string out;
    void string(const std::string& text);
    void number(long value);
    void record(const std::string& name, long id);
};
void Writer::string(const std::string& text) {
    out += '"';
#if HEAD
#else
    if (text.find('"') == text.npos && text.find('\\') == text.npos) {
        out += text;
        out += '"';
        return;
    }
#endif
    for (char c : text) {
        if (c == '"' || c == '\\') out += '\\';
        out += c;
    }
    out += '"';
}
void Writer::number(long value) {
    char digits[24];
#if HEAD
    auto result = std::to_chars(digits, digits + sizeof digits, value);
    out.append(digits, result.ptr - digits);
#else
    char* end = std::to_chars(digits, digits + 24, value).ptr;
    out.append(digits, end - digits);
#endif
}
void Writer::record(const std::string& name, long id) {
    out += '[';
    string(name);
    for (int i = 1; i <= 5; i++) {
#if HEAD
        out.push_back(',');
#else
        out += ',';
#endif
        number(id * i);
    }
    out += ']';
}
int main() {
    std::vector<std::string> names;
    for (int i = 0; i < 300; i++) names.push_back("/srv/assets/catalogue/images/large/spring-collection/outdoor-furniture/unretouched/product-" + std::to_string(i * 37));
    Writer writer;
    size_t bytes = 0;
    for (long pass = 0; pass < 6500; pass++) {
        writer.out.clear();
        for (const auto& name : names) writer.record(name, pass * 1009 + 100000);
        bytes += writer.out.size();
    }
    std::printf("%zu\n", bytes);
}
