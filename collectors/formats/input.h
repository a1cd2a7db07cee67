#pragma once

#include <cstdint>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace whyslow::formats {

// A stream of bytes.
class Source {
 public:
  virtual ~Source() = default;
  // Stores at most `room` bytes, which is at least 4, and returns their number: 0 only at the end.
  virtual std::size_t read(char* into, std::size_t room) = 0;
  // The descriptor of a regular file whose bytes these are, from its start; otherwise -1.
  virtual int regular_file() const { return -1; }
  virtual std::optional<std::time_t> modified() const { return std::nullopt; }
};

// Buffered reading from front to back. A view that a call returns is valid until the next call that reads.
class Input {
 public:
  Input(std::unique_ptr<Source> source, std::string name);

  const std::string& name() const { return name_; }
  std::uint64_t offset() const { return buffer_offset_ + start_; }
  std::uint64_t line_number() const { return line_number_; }
  int regular_file() const { return source_->regular_file(); }
  // When the file was last written, where that is known.
  std::optional<std::time_t> modified() const { return source_->modified(); }

  // The next `count` bytes, or fewer at the end, without consuming them. Memory grows only as bytes arrive.
  std::string_view peek(std::size_t count) {
    while (end_ - start_ < count && fill()) {
    }
    return {buffer_.get() + start_, std::min(count, end_ - start_)};
  }
  // Consumes exactly `count` bytes, or fails with "the file ends inside WHAT".
  std::string_view take(std::size_t count, std::string_view what) {
    const std::string_view bytes = peek(count);
    if (bytes.size() < count) fail_cut_short(what);
    start_ += count;
    return bytes;
  }
  template <typename Plain>
  Plain take(std::string_view what) {
    Plain value;
    std::memcpy(&value, take(sizeof value, what).data(), sizeof value);
    return value;
  }
  // Consumes what is at hand, up to `most` bytes. Empty only at the end.
  std::string_view take_some(std::size_t most);
  void skip(std::uint64_t count, std::string_view what);
  bool at_end() { return peek(1).empty(); }

  // Without its line end (LF, CRLF or CR) and trailing blanks.
  std::optional<std::string_view> next_line();
  struct Paragraph {
    std::string_view text;
    std::size_t lines = 0;
  };
  // The next lines that start with a tab, if they are at hand with an empty line and an unindented one after them.
  Paragraph peek_paragraph() const;
  void skip(const Paragraph& paragraph) {
    start_ += paragraph.text.size();
    line_number_ += paragraph.lines;
  }
  // False after a last line that has no line end.
  bool line_was_ended() const { return line_was_ended_; }

  // Throws a Failure that names the file and the last line read, or else the byte offset.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_at(std::uint64_t offset, std::string_view cause) const;
  [[noreturn]] void fail_cut_short(std::string_view what) const;

 private:
  bool fill();

  std::unique_ptr<Source> source_;
  std::string name_;
  std::size_t capacity_ = 256 << 10;
  std::unique_ptr<char[]> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::uint64_t buffer_offset_ = 0;
  std::uint64_t line_number_ = 0;
  char line_end_ = '\n';
  bool line_was_ended_ = true;
  bool exhausted_ = false;
};

// These undo gzip and UTF-16, and drop a byte order mark. "-" is standard input.
Input open_input(const std::filesystem::path& path);
Input memory_input(std::string_view bytes, std::string name);
// The rest of `input`, as a regular file without a name.
Input spooled(Input& input);

}  // namespace whyslow::formats
