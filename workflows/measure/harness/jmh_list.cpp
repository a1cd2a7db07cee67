#include "workflows/measure/harness/jmh_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/jfr_cursor.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/text.h"

namespace whyslow::harness {
namespace {

// Places among the fields of a line.
constexpr std::size_t kJmhClassField = 0;
constexpr std::size_t kJmhMethodField = 2;
constexpr std::size_t kJmhModeField = 3;
constexpr std::size_t kJmhAppendedField = 18;
constexpr std::size_t kJmhParamsField = 19;

// A parameter's value is UTF-16 in the digits of Base64, but with the lowest bits first.
std::string unarmoured(std::string_view text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::u16string units;
  std::uint32_t bits = 0;
  int bit_count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits |= (kDigits.find(digit) & 63) << bit_count;
    if ((bit_count += 6) < 16) continue;
    units += static_cast<char16_t>(bits);
    bits >>= 16;
    bit_count -= 16;
  }
  return formats::jfr::utf8_of(std::move(units));
}

// JMH S 11 org.Example S ... E L 1 6 -Xmx1g M 1 4 size 1 8 xAAMAA==
// Each field is a tag, then texts that their length precedes: none for E, a count of them for the lists A and L.
class JmhListLine {
 public:
  JmhListLine(std::string_view line, std::string_view source) : rest_(line), source_(source) {
    if (word() != "JMH") fail();
  }

  std::vector<std::string> field() {
    const std::string_view tag = word();
    if (tag == "E") return {};
    if (tag == "A" || tag == "L") return list();
    return {text()};
  }

  std::map<std::string, std::vector<std::string>> params(bool armoured) {
    std::map<std::string, std::vector<std::string>> found;
    for (std::size_t left = word() == "M" ? number() : 0; left > 0; --left) {
      std::vector<std::string>& values = found[text()];
      for (const std::string& value : list()) values.push_back(armoured ? unarmoured(value) : value);
    }
    return found;
  }

  [[noreturn]] void fail() const {
    throw Failure(fmt::format("cannot read {} in {}. Build it again with JMH 1.21 or later, or use --harness java.",
                              kJmhListResource, source_));
  }

 private:
  std::string_view take(std::size_t size) {
    if (size >= rest_.size() || rest_[size] != ' ') fail();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size + 1);
    return taken;
  }
  std::string_view word() { return take(rest_.find(' ')); }
  std::size_t number() {
    const auto value = parse_number<std::size_t>(word());
    if (!value) fail();
    return *value;
  }
  // The length counts Java's chars, of which a four-byte sequence has two.
  std::string text() {
    std::size_t size = 0;
    for (std::size_t chars = number(), seen = 0; seen < chars && size < rest_.size(); ++seen) {
      const auto lead = static_cast<unsigned char>(rest_[size]);
      size += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
      seen += lead >= 0xf0 ? 1 : 0;
    }
    return std::string(take(size));
  }
  std::vector<std::string> list() {
    std::vector<std::string> texts;
    for (std::size_t left = number(); left > 0; --left) texts.push_back(text());
    return texts;
  }

  std::string_view rest_;
  std::string_view source_;
};

}  // namespace

void add_jmh_list(std::string_view text, std::string_view source, bool armoured, JmhBenchmarks& benchmarks) {
  for (const std::string_view content : split(text, "\r\n")) {
    if (content.starts_with('#') || trim(content).empty()) continue;
    JmhListLine line(content, source);
    std::vector<std::vector<std::string>> fields(kJmhParamsField);
    for (auto& field : fields) field = line.field();
    if (fields[kJmhClassField].empty() || fields[kJmhMethodField].empty() || fields[kJmhModeField].empty()) line.fail();
    JmhBenchmark& benchmark = benchmarks[fields[kJmhClassField][0] + "." + fields[kJmhMethodField][0]];
    add_jmh_modes(fields[kJmhModeField][0], benchmark.modes);
    benchmark.appended_jvm_arguments = fields[kJmhAppendedField];
    benchmark.params = line.params(armoured);
  }
}

void add_jmh_modes(std::string_view name, std::vector<std::string>& modes) {
  constexpr std::pair<std::string_view, std::string_view> kModes[] = {
      {"Throughput", "thrpt"}, {"AverageTime", "avgt"}, {"SampleTime", "sample"}, {"SingleShotTime", "ss"}};
  for (const auto& [long_name, short_name] : kModes) {
    const bool is_meant = name == long_name || name == short_name || name == "All" || name == "all";
    if (is_meant) add_once(modes, short_name);
  }
}

}  // namespace whyslow::harness
