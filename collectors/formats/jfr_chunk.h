#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/formats/jfr_metadata.h"

// A Flight Recorder file is a row of chunks. Each has its own types, constants and clock.
namespace whyslow::formats::jfr {

inline constexpr std::string_view kMagic{"FLR\0", 4};

class Chunk;
class Record;

// The records of an array. Those with the same bytes are equal, so a reader that meets one again need not decode it.
class Items {
 public:
  Items(const Chunk& chunk, const Type& type, Cursor array)
      : chunk_(chunk), type_(type), current_(array), rest_(array), left_(rest_.count()) {}

  std::uint64_t left() const { return left_; }
  // Moves on to a record, and gives its bytes.
  std::string_view next();
  Record current() const;

 private:
  const Chunk& chunk_;
  const Type& type_;
  Cursor current_;
  Cursor rest_;
  std::uint64_t left_;
};

// An event, a constant or a part of one. A field that is missing reads as 0, as "" or as an empty Record.
class Record {
 public:
  Record() = default;
  // Consumes one value of the type.
  Record(const Chunk& chunk, const Type& type, Cursor& cursor);

  explicit operator bool() const { return type_ != nullptr; }
  // An integer or a flag, or the key of a constant.
  std::uint64_t number(std::string_view field) const {
    const std::size_t at = find(field);
    return at < kKeptFields ? values_[at] : 0;
  }
  Record record(std::string_view field) const;
  // Of a string, or of a type that only wraps one.
  std::string text(std::string_view field) const { return text_at(find(field), 0); }
  std::optional<Items> items(std::string_view array_field) const;

  // A field that counts the chunk's ticks, in nanoseconds.
  double duration_ns(std::string_view field = "duration") const;
  // Since 1970.
  std::int64_t start_ns() const;

 private:
  // Later fields are skipped. No event that a profile needs has that many.
  static constexpr std::size_t kKeptFields = 16;

  std::size_t find(std::string_view field) const {
    const std::size_t count = type_ == nullptr ? 0 : std::min(type_->fields.size(), kKeptFields);
    for (std::size_t at = 0; at < count; ++at) {
      if (type_->fields[at].name == field) return at;
    }
    return kKeptFields;
  }
  Record record_at(std::size_t at) const;
  std::string text_at(std::size_t at, int depth) const;

  const Chunk* chunk_ = nullptr;
  const Type* type_ = nullptr;
  std::array<std::uint64_t, kKeptFields> values_{};  // Numbers and keys; for anything else, its position.
};

class Chunk {
 public:
  using Handler = std::function<void(const Record&)>;
  using Handlers = absl::flat_hash_map<std::string_view, Handler>;  // By the name of the event's type.

  // Consumes the next chunk. It is valid until `input` is read again.
  explicit Chunk(Input& input);

  // False where the JVM was killed, or still runs: what it had not flushed is missing, and no chunk follows.
  bool finished() const { return header_.finished; }
  std::int64_t start_ns() const { return header_.start_ns; }
  std::int64_t end_ns() const { return header_.start_ns + header_.duration_ns; }
  bool declares(std::string_view type) const;
  // In the order of the file, which is not that of time.
  void read_events(const Handlers& handlers) const;
  // Counts work that the chunk's size does not bound, as when many constants share one long name.
  void spend(std::size_t bytes) const;

 private:
  friend class Record;
  struct Header {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t metadata = 0;
    std::int64_t start_ns = 0;
    std::int64_t duration_ns = 0;
    std::uint64_t start_ticks = 0;
    double tick_ns = 1;
    bool finished = true;
  };

  static Header peek_header(Input& input);
  void index_constants(Cursor checkpoint);
  // 0 where there is none.
  std::size_t constant_position(const Type& type, std::uint64_t key) const;

  Header header_;
  Cursor bytes_;
  Metadata metadata_;
  absl::flat_hash_map<std::pair<std::size_t, std::uint64_t>, std::uint32_t> constants_;  // By type and key.
  mutable std::uint64_t spent_ = 0;
};

}  // namespace whyslow::formats::jfr
