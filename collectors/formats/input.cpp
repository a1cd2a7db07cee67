#include "collectors/formats/input.h"

#include <fmt/core.h>

#include "collectors/formats/limits.h"
#include "support/failure.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace whyslow::formats {

Input::Input(std::unique_ptr<Source> source, std::string name)
    : source_(std::move(source)), name_(std::move(name)), buffer_(new char[capacity_]) {}

bool Input::fill() {
  constexpr std::size_t kLeastRoom = 32 << 10;
  if (exhausted_) return false;
  throw_if_interrupted();
  if (capacity_ - end_ < kLeastRoom) {
    const std::size_t kept = end_ - start_;
    if (kept > capacity_ / 2) {
      capacity_ *= 2;
      std::unique_ptr<char[]> larger(new char[capacity_]);
      std::memcpy(larger.get(), buffer_.get() + start_, kept);
      buffer_ = std::move(larger);
    } else {
      std::memmove(buffer_.get(), buffer_.get() + start_, kept);
    }
    buffer_offset_ += start_;
    start_ = 0;
    end_ = kept;
  }
  const std::size_t count = source_->read(buffer_.get() + end_, capacity_ - end_);
  end_ += count;
  if (buffer_offset_ + end_ > limit::kFileBytes) {
    fail(fmt::format("the input is longer than the limit of {} GiB", limit::kFileBytes >> 30));
  }
  exhausted_ = count == 0;
  return !exhausted_;
}

std::string_view Input::take_some(std::size_t most) {
  return at_end() ? std::string_view() : take(std::min(most, end_ - start_), {});
}

void Input::skip(std::uint64_t count, std::string_view what) {
  while (count > 0) {
    if (at_end()) fail_cut_short(what);
    count -= take_some(count).size();
  }
}

std::optional<std::string_view> Input::next_line() {
  if (line_number_ == 0) {
    const std::string_view head = peek(64 << 10);
    const std::size_t first_return = head.find('\r');
    if (first_return < head.size() - 1 && head.substr(0, head.size() - 1).find('\n') == std::string_view::npos) {
      line_end_ = '\r';
    }
  }
  std::size_t length = 0;
  for (;;) {
    const char* line = buffer_.get() + start_;
    const auto* end = static_cast<const char*>(std::memchr(line + length, line_end_, end_ - start_ - length));
    length = end != nullptr ? end - line : end_ - start_;
    if (length > limit::kRecordBytes) {
      ++line_number_;
      fail(fmt::format("the line is longer than the limit of {} MiB", limit::kRecordBytes >> 20));
    }
    if (end != nullptr) break;
    if (fill()) continue;
    if (length == 0) return std::nullopt;
    line_was_ended_ = false;
    break;
  }
  const char* line = buffer_.get() + start_;
  start_ += length + (line_was_ended_ ? 1 : 0);
  ++line_number_;
  while (length > 0 && static_cast<unsigned char>(line[length - 1]) <= ' ') --length;
  return std::string_view(line, length);
}

Input::Paragraph Input::peek_paragraph() const {
  const std::string_view rest(buffer_.get() + start_, end_ - start_);
  std::size_t size = 0;
  std::size_t lines = 0;
  for (; size < rest.size() && rest[size] == '\t'; ++lines) {
    size = std::min(rest.find('\n', size), rest.size() - 1) + 1;
  }
  std::string_view after = rest.substr(size);
  if (after.starts_with('\r')) after.remove_prefix(1);
  if (after.size() < 2 || after[0] != '\n' || static_cast<unsigned char>(after[1]) <= ' ') return {};
  return {rest.substr(0, size), lines};
}

void Input::fail(std::string_view cause) const {
  if (line_number_ == 0) fail_at(offset(), cause);
  throw Failure(printable(fmt::format("{}, line {}: {}", name_, line_number_, cause)));
}

void Input::fail_at(std::uint64_t offset, std::string_view cause) const {
  throw Failure(printable(fmt::format("{}, byte {}: {}", name_, offset, cause)));
}

void Input::fail_cut_short(std::string_view what) const {
  fail(fmt::format("the file ends inside {}. It was cut short: copy or record it again.", what));
}

}  // namespace whyslow::formats
