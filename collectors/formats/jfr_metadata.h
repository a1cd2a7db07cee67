#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/formats/jfr_cursor.h"

namespace whyslow::formats::jfr {

// Of types within types, and of the metadata's own elements. The JDK's go five deep.
inline constexpr int kMostNesting = 32;

struct Type;

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  bool pooled = false;  // The value is a key into the type's constant pool.
  bool array = false;

  bool holds_numbers() const;
};

struct Type {
  enum class Layout { fields, number, one_byte, four_bytes, eight_bytes, text };
  std::string_view name;
  Layout layout = Layout::fields;
  std::vector<Field> fields;
  std::size_t index = 0;  // Dense within a chunk.
  bool is_row_of_numbers = false;
};

inline bool Field::holds_numbers() const { return pooled || type->layout == Type::Layout::number; }

// The types that a chunk declares. No layout is assumed, since each JDK and each profiler has its own.
class Metadata {
 public:
  // `event` is past the metadata event's size.
  explicit Metadata(Cursor event);
  Metadata(const Metadata&) = delete;

  const Type* find(std::uint64_t id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }
  const std::deque<Type>& types() const { return types_; }

 private:
  void read_element(Cursor& cursor, Type* within, int depth);
  std::string_view string_at(Cursor& cursor) const;
  Type& type_with_id(std::string_view id, const Cursor& place);

  std::vector<std::string> strings_;
  std::deque<Type> types_;
  absl::flat_hash_map<std::uint64_t, Type*> by_id_;
};

}  // namespace whyslow::formats::jfr
