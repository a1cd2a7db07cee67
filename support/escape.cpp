#include "support/escape.h"

#include <algorithm>
#include <array>
#include <boost/nowide/utf/convert.hpp>
#include <cctype>

#include "support/text.h"

namespace whyslow {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c < '\x7f'; });
}

// XML allows neither control characters nor U+FFFE and U+FFFF, not even as references.
std::string xml_characters(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  return replace_all(replace_all(printable(valid_utf8(text)), "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

// By byte: what stands for it, or null where it stands for itself.
using Escapes = std::array<const char*, 256>;

constexpr Escapes escapes_of(std::initializer_list<std::pair<char, const char*>> pairs) {
  Escapes escapes{};
  for (const auto& [c, escape] : pairs) escapes[c] = escape;
  return escapes;
}

constexpr Escapes kHtmlEscapes =
    escapes_of({{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
constexpr Escapes kJsonEscapes =
    escapes_of({{'&', "\\u0026"}, {'<', "\\u003c"}, {'>', "\\u003e"}, {'"', "\\\""}, {'\\', "\\\\"}});

void append_escaped(std::string& escaped, std::string_view text, const Escapes& escapes) {
  std::string cleaned;
  if (!is_printable_ascii(text)) text = cleaned = xml_characters(text);
  for (const char* from = text.begin();;) {
    const char* to = std::find_if(from, text.end(), [&](unsigned char c) { return escapes[c] != nullptr; });
    escaped.append(from, to - from);
    if (to == text.end()) return;
    escaped += escapes[*to];
    from = to + 1;
  }
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

void append_html(std::string& document, std::string_view text) { append_escaped(document, text, kHtmlEscapes); }

std::string escape_html(std::string_view text) {
  std::string escaped;
  append_html(escaped, text);
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  const std::string shown = xml_characters(text);
  const auto is_word = [&](size_t at) {
    return at < shown.size() && std::isalnum(static_cast<unsigned char>(shown[at])) != 0;
  };
  std::string escaped;
  for (size_t at = 0; at < shown.size(); ++at) {
    const char c = shown[at];
    const bool inside_word = c == '_' && at > 0 && is_word(at - 1) && is_word(at + 1);  // As in snake_case.
    if (c == '<') {
      escaped += "&lt;";
    } else if (c == '@') {
      escaped += "@&#8203;";  // GitHub would notify the user of that name.
    } else {
      if (contains("\\`*_[]>|~&#$", {&c, 1}) && !inside_word) escaped += '\\';
      escaped += c;
    }
  }
  return escaped;
}

void append_json(std::string& document, std::string_view text) {
  document += '"';
  append_escaped(document, text, kJsonEscapes);
  document += '"';
}

std::string json_string(std::string_view text) {
  std::string quoted;
  append_json(quoted, text);
  return quoted;
}

}  // namespace whyslow
