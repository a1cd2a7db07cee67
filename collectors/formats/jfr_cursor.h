#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "collectors/formats/input.h"

namespace whyslow::formats::jfr {

// Reads the primitives of Flight Recorder's encoding from a part of a chunk.
class Cursor {
 public:
  // `chunk` starts at `chunk_offset` of `input`, which words the errors.
  Cursor(std::string_view chunk, const Input& input, std::uint64_t chunk_offset)
      : bytes_(chunk), input_(&input), chunk_offset_(chunk_offset) {}

  std::size_t position() const { return position_; }
  std::size_t remaining() const { return bytes_.size() - position_; }
  Cursor at(std::size_t position) const {
    if (position > bytes_.size()) fail("an offset points past the end of its chunk");
    Cursor moved = *this;
    moved.position_ = position;
    return moved;
  }

  std::string_view take(std::uint64_t count) {
    if (count > remaining()) fail("a value runs past the end of its event");
    position_ += count;
    return {bytes_.data() + position_ - count, count};
  }
  std::uint8_t byte() { return take(1)[0]; }
  // Seven bits a byte, low bits first; a ninth byte gives eight.
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next < 0x80) return value;
    }
    return value | std::uint64_t{byte()} << 56;
  }
  // Stack traces, which are most of a recording, are long rows of these.
  void skip_numbers(std::uint64_t count) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    for (std::uint64_t word = 0; count > 0 && remaining() >= sizeof word;) {
      std::memcpy(&word, bytes_.data() + position_, sizeof word);
      std::uint64_t last_bytes = ~word >> 7 & kEachByte;
      if (last_bytes == 0) break;
      std::uint64_t ended = last_bytes * kEachByte >> 56;
      for (; ended > count; --ended) last_bytes -= std::bit_floor(last_bytes);
      position_ += std::bit_width(last_bytes) / 8 + 1;
      count -= ended;
    }
    for (; count > 0; --count) number();
  }
  // The number of items that follow, each of at least one byte.
  std::uint64_t count() {
    const std::uint64_t items = number();
    if (items > remaining()) fail("a list is longer than its event");
    return items;
  }
  // Consumes one event, and returns a cursor on what follows its size.
  Cursor event() {
    Cursor body = *this;
    const std::uint64_t size = body.number();
    if (size <= body.position_ - position_ || size > remaining()) fail("an event has an impossible size");
    position_ += size;
    body.bytes_ = bytes_.substr(0, position_);
    return body;
  }

  enum class Encoding : std::uint8_t { null, empty, pooled, utf8, utf16, latin1 };
  // A string that is not in the constant pool, as UTF-8.
  std::string text();
  void skip_text();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
  const Input* input_;
  std::uint64_t chunk_offset_;
};

// Java allows half a surrogate pair; each becomes U+FFFD.
std::string utf8_of(std::u16string text);

}  // namespace whyslow::formats::jfr
