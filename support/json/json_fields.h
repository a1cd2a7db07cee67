#pragma once

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "model/index.h"
#include "support/json/json_input.h"

// Writes and reads a struct from one list of its fields: a function `fields(Struct&, auto&& field)` in the struct's
// namespace that calls `field(NAME, member)` for each. A field that a file lacks keeps its default. An enum
// needs name_of() and last_of().
namespace whyslow::json_fields {

using Json = nlohmann::ordered_json;
using TextMap = std::map<std::string, std::string>;
using NumberMap = std::map<std::string, double>;

// For `field(NAME, required(member))`.
template <typename Value>
struct Required {
  Value& value;
};
template <typename Value>
Required<Value> required(Value& value) {
  return {value};
}

template <typename Value>
concept IsOptional = requires(Value value) {
  value.has_value();
};
template <typename Value>
concept IsRequired = std::is_same_v<Value, Required<std::remove_reference_t<decltype(Value::value)>>>;

template <typename Value>
Json encode(Value& value) {
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string> || std::is_same_v<Value, TextMap> ||
                std::is_same_v<Value, NumberMap>) {
    return value;
  } else if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else if constexpr (IsRequired<Value>) {
    return encode(value.value);
  } else if constexpr (IsOptional<Value>) {
    return value ? encode(*value) : Json();
  } else if constexpr (std::ranges::range<Value>) {
    Json list = Json::array();
    for (auto& item : value) list.push_back(encode(item));
    return list;
  } else {
    std::vector<std::pair<const char*, Json>> members;
    fields(value, [&](const char* name, auto&& member) { members.emplace_back(name, encode(member)); });
    Json object = Json::object();
    object.get_ref<Json::object_t&>().reserve(members.size());  // Growing would copy each member, with all below it.
    for (auto& [name, member] : members) object[name] = std::move(member);
    return object;
  }
}

template <typename Integer>
Integer decode_integer(const JsonValue& json) {
  const double number = json.number();
  using Limits = std::numeric_limits<Integer>;
  if (number != std::floor(number) || number < Limits::min() || number >= std::ldexp(1, Limits::digits)) {
    throw json.damaged("expected a whole number within range");
  }
  return static_cast<Integer>(number);
}

template <typename Enum>
Enum decode_enum(const JsonValue& json) {
  const std::string name = json.text();
  for (std::size_t number = 0; number <= index(last_of(Enum{})); ++number) {
    if (name_of(static_cast<Enum>(number)) == name) return static_cast<Enum>(number);
  }
  throw json.damaged(fmt::format("unknown value '{}'. If a newer whyslow wrote it, read it with that one.", name));
}

template <typename Value>
void decode(const JsonValue& json, Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    value = json.boolean();
  } else if constexpr (std::is_integral_v<Value>) {
    value = decode_integer<Value>(json);
  } else if constexpr (std::is_same_v<Value, double>) {
    value = json.number();
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = json.text();
  } else if constexpr (std::is_same_v<Value, TextMap>) {
    for (const auto& [key, member] : json.members()) value[key] = member.display();
  } else if constexpr (std::is_same_v<Value, NumberMap>) {
    for (const auto& [key, member] : json.members()) value[key] = member.number_or(0);
  } else if constexpr (std::is_enum_v<Value>) {
    value = decode_enum<Value>(json);
  } else if constexpr (IsRequired<Value>) {
    if (!json) throw json.damaged("this field is missing");
    decode(json, value.value);
  } else if constexpr (IsOptional<Value>) {
    decode(json, value.emplace(typename Value::value_type{}));
  } else if constexpr (requires { value.emplace_back(); }) {
    value.clear();
    for (const JsonValue& item : json.items()) decode(item, value.emplace_back());
  } else if constexpr (std::ranges::range<Value>) {
    const std::vector<JsonValue> items = json.items();
    if (items.size() != value.size()) throw json.damaged(fmt::format("expected {} numbers", value.size()));
    // An interval may be open at either end.
    constexpr double kOpen = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0; at < items.size(); ++at) value[at] = items[at].number_or(at == 0 ? -kOpen : kOpen);
  } else {
    fields(value, [&](const char* name, auto&& member) {
      const JsonValue stored = json[name];
      if (stored || IsRequired<std::remove_cvref_t<decltype(member)>>) decode(stored, member);
    });
  }
}

// A list of plain values stays on one line, which keeps samples readable and files small.
inline void append_json(std::string& text, const Json& json, std::size_t indent = 0) {
  const auto compact = [](const Json& part) { return part.dump(-1, ' ', false, Json::error_handler_t::replace); };
  if (json.is_primitive() || json.empty() || (json.is_array() && json.front().is_primitive())) {
    text += compact(json);
    return;
  }
  text += json.is_array() ? '[' : '{';
  for (auto member = json.begin(); member != json.end(); ++member) {
    text.append(member == json.begin() ? "\n" : ",\n").append(indent + 2, ' ');
    if (json.is_object()) text += compact(member.key()) + ": ";
    append_json(text, *member, indent + 2);
  }
  text.append("\n").append(indent, ' ').append(json.is_array() ? "]" : "}");
}

inline std::string to_text(const Json& json) {
  std::string text;
  append_json(text, json);
  return text + "\n";
}

// Parses a whole file whose "schema" is at most `newest_schema`.
template <typename Value>
Value decode_file(std::string_view text, std::string_view source, int newest_schema) {
  const JsonDocument document(text, source);
  const JsonValue schema = document.root()["schema"];
  if (!schema.is_number()) throw Failure(fmt::format("{} has no \"schema\", so whyslow did not write it.", source));
  if (schema.number() > newest_schema) {
    throw Failure(
        fmt::format("{} was written by a newer whyslow (schema {}; this one reads up to {}). Upgrade whyslow.", source,
                    schema.display(), newest_schema));
  }
  if (text.find_first_not_of(" \t\r\n", document.end()) != std::string_view::npos) {
    throw Failure(fmt::format("{}: damaged JSON: more text follows its end.", source));
  }
  Value value;
  decode(document.root(), value);
  return value;
}

}  // namespace whyslow::json_fields
