#pragma once

#include <cstdint>
#include <string_view>

#include "collectors/formats/input.h"

namespace whyslow::formats {

// Meets the values of a JSON document in order, with no tree in memory. A path names the place of a value: in
// {"a": [{"b": 1}]}, the number is at "/a/*/b". Nulls and booleans are passed over, and a number in quotes is both text
// and number.
class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;
  virtual void open(std::string_view path) = 0;  // An object or an array.
  virtual void close(std::string_view path) = 0;
  virtual void number(std::string_view path, double value) = 0;
  virtual void text(std::string_view path, std::string_view value) = 0;
};

void walk_json(Input& input, JsonVisitor& visitor);

// Whether `head` starts a JSON object and has one of these keys, at any depth.
bool has_json_key(std::string_view head, std::initializer_list<std::string_view> keys);

// Fails unless the number can be an index or an id.
std::uint32_t json_index(const Input& input, double value);

}  // namespace whyslow::formats
