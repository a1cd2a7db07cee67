#include "flamegraph/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <cctype>

#include "support/text.h"

namespace whyslow {
namespace {

// XML allows neither control characters nor U+FFFE and U+FFFF, not even as references.
std::string xml_characters(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c < '\x7f'; };
  if (std::ranges::all_of(text, plain)) return std::string(text);
  return replace_all(replace_all(printable(valid_utf8(text)), "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : xml_characters(text)) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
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
    const bool inside_word = c == '_' && at > 0 && is_word(at - 1) && is_word(at + 1);  // There it is no emphasis.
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

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : xml_characters(text)) {
    if (c == '<' || c == '>' || c == '&') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace whyslow
