#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/failure.h"

namespace whyslow {

class JsonDocument;

// A place in a JSON document. A value of the wrong type is a Failure that names the file and the place.
class JsonValue {
 public:
  JsonValue(const JsonDocument& document, const nlohmann::json& value)
      : document_(&document), value_(&value), present_(&value) {}

  // False for null, and for a member that is not there.
  explicit operator bool() const;
  bool is_text() const;
  bool is_number() const;
  bool is_object() const;
  bool is_list() const;

  JsonValue operator[](std::string_view key) const;
  // Both are empty where the value is null or absent.
  std::vector<JsonValue> items() const;
  std::vector<std::pair<std::string, JsonValue>> members() const;

  double number() const;
  bool boolean() const;
  std::string text() const;
  // A string as it is, nothing for null, and anything else as JSON.
  std::string display() const;
  double number_or(double otherwise) const { return *this ? number() : otherwise; }

  Failure damaged(std::string_view cause) const;

 private:
  void expect(bool holds, std::string_view wanted) const;

  const JsonDocument* document_;
  const nlohmann::json* value_;    // Null for a member that is not there.
  const nlohmann::json* present_;  // The value, or else the nearest one above it.
  std::string absent_path_;        // From there on.
};

// The object or list that begins at `start`; other text may follow it. The bare NaN and Infinity that Google Benchmark
// and Python write are read as null. Its values are valid as long as it is.
class JsonDocument {
 public:
  JsonDocument(std::string_view text, std::string_view source, std::size_t start = 0);
  ~JsonDocument();

  JsonValue root() const { return {*this, *root_}; }
  std::size_t end() const { return end_; }

 private:
  friend JsonValue;

  std::string source_;
  std::unique_ptr<nlohmann::json> root_;
  std::size_t end_;
};

}  // namespace whyslow
