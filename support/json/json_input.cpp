#include "support/json/json_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace whyslow {
namespace {

constexpr std::size_t kDeepestJson = 100;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

Failure syntax_failure(std::string_view source, std::string_view text, std::size_t offset, std::string_view cause) {
  const auto line = 1 + std::ranges::count(text.substr(0, offset), '\n');
  return Failure(fmt::format("{}, line {}: {}", source, line, printable(cause.substr(0, 200))));
}

std::size_t length_of_non_finite(std::string_view text) {
  if (!contains("NIni-", text.substr(0, 1))) return 0;
  for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

// Copies one value as strict JSON with the same lines, and moves `at` past it.
std::string strict_json(std::string_view text, std::size_t& at, std::string_view source) {
  std::string copy;
  std::string open;  // The brackets around `at`.
  bool quoted = false;
  while (at < text.size()) {
    if (const std::size_t length = quoted ? 0 : length_of_non_finite(text.substr(at))) {
      copy += "null";
      at += length;
      continue;
    }
    const char letter = text[at++];
    // In an object, a comma before a digit can only be a decimal comma.
    const bool is_decimal = !quoted && letter == ',' && open.ends_with('{') && at < text.size() && is_digit(text[at]);
    copy += is_decimal ? '.' : letter;
    if (letter == '"') quoted = !quoted;
    if (quoted && letter == '\\' && at < text.size()) copy += text[at++];
    if (quoted) continue;
    if (letter == '{' || letter == '[') open += letter;
    if (open.size() > kDeepestJson) {
      throw syntax_failure(source, text, at, fmt::format("the JSON is nested more than {} deep", kDeepestJson));
    }
    if (letter != '}' && letter != ']') continue;
    if (open.size() <= 1) break;
    open.pop_back();
  }
  return copy;
}

// ".cases[2].name". Searching for it once, for a message, is far cheaper than keeping it for every value.
std::optional<std::string> path_between(const nlohmann::json& outer, const nlohmann::json& wanted) {
  if (&outer == &wanted) return "";
  if (!outer.is_structured()) return std::nullopt;
  for (const auto& item : outer.items()) {
    if (const auto rest = path_between(item.value(), wanted))
      return (outer.is_array() ? "[" + item.key() + "]" : "." + item.key()) + *rest;
  }
  return std::nullopt;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text, std::string_view source, std::size_t start)
    : source_(source), end_(start) {
  const std::string json = strict_json(text, end_, source);
  try {
    root_ = std::make_unique<nlohmann::json>(nlohmann::json::parse(json));
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view message = error.what();
    const std::string cause = error.byte > json.size()
                                  ? "the JSON ends too early; the file is cut short"
                                  : fmt::format("damaged JSON{}", message.substr(message.find(": ")));
    throw syntax_failure(source, std::string(text.substr(0, start)) + json, start + error.byte - 1, cause);
  } catch (const nlohmann::json::out_of_range&) {
    throw syntax_failure(source, text, start, "the JSON that starts here holds a number that is too large");
  }
}

JsonDocument::~JsonDocument() = default;

JsonValue::operator bool() const { return value_ != nullptr && !value_->is_null(); }
bool JsonValue::is_text() const { return value_ != nullptr && value_->is_string(); }
bool JsonValue::is_number() const { return value_ != nullptr && value_->is_number(); }
bool JsonValue::is_object() const { return value_ != nullptr && value_->is_object(); }
bool JsonValue::is_list() const { return value_ != nullptr && value_->is_array(); }

JsonValue JsonValue::operator[](std::string_view key) const {
  if (*this) {
    expect(is_object(), "an object");
    if (const auto found = value_->find(std::string(key)); found != value_->end()) return {*document_, *found};
  }
  JsonValue absent = *this;
  absent.value_ = nullptr;
  absent.absent_path_.append(".").append(key);
  return absent;
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> items;
  if (!*this) return items;
  expect(is_list(), "a list");
  items.reserve(value_->size());
  for (const auto& item : *value_) items.emplace_back(*document_, item);
  return items;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
  std::vector<std::pair<std::string, JsonValue>> members;
  if (!*this) return members;
  expect(is_object(), "an object");
  for (const auto& member : value_->items()) members.emplace_back(member.key(), JsonValue(*document_, member.value()));
  return members;
}

double JsonValue::number() const {
  expect(is_number(), "a number");
  return value_->get<double>();
}

bool JsonValue::boolean() const {
  expect(value_ != nullptr && value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::string JsonValue::text() const {
  expect(is_text(), "a string");
  return value_->get<std::string>();
}

std::string JsonValue::display() const {
  if (!*this) return {};
  return is_text() ? text() : value_->dump();
}

Failure JsonValue::damaged(std::string_view cause) const {
  std::string path = path_between(*document_->root_, *present_).value_or("") + absent_path_;
  if (path.starts_with('.')) path.erase(0, 1);
  return Failure(printable(fmt::format("{}, at {}: {}", document_->source_, path.empty() ? "the top" : path, cause)));
}

void JsonValue::expect(bool holds, std::string_view wanted) const {
  if (holds) return;
  throw damaged(fmt::format("expected {}, found {}", wanted, value_ == nullptr ? "nothing" : value_->type_name()));
}

}  // namespace whyslow
