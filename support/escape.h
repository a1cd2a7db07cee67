#pragma once

#include <string>
#include <string_view>

// Users' text, which may be invalid UTF-8, as text in a document.
namespace whyslow {

// For HTML and SVG, between tags or in a quoted attribute.
std::string escape_html(std::string_view text);
void append_html(std::string& document, std::string_view text);

// For one line of GitHub's Markdown, also in a table cell.
std::string escape_markdown(std::string_view text);

// A JSON string with its quotes, which can stand as it is in a <script> of an HTML or SVG file.
std::string json_string(std::string_view text);
void append_json(std::string& document, std::string_view text);

// Invalid bytes become U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace whyslow
