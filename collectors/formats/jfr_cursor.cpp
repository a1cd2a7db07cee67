#include "collectors/formats/jfr_cursor.h"

#include <fmt/core.h>

#include <filesystem>

namespace whyslow::formats::jfr {

std::string utf8_of(std::u16string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xfc00) == 0xd800 && (text[at + 1] & 0xfc00) == 0xdc00) {
      ++at;
    } else if ((text[at] & 0xf800) == 0xd800) {
      text[at] = 0xfffd;
    }
  }
  // The one conversion in the standard library that is not deprecated.
  return std::filesystem::path(text).string();
}

std::string Cursor::text() {
  const auto encoding = static_cast<Encoding>(byte());
  if (encoding == Encoding::null || encoding == Encoding::empty) return {};
  if (encoding == Encoding::utf8) return std::string(take(number()));
  if (encoding != Encoding::utf16 && encoding != Encoding::latin1) fail("a string has an unknown encoding");
  std::u16string units(count(), 0);
  for (char16_t& unit : units) unit = encoding == Encoding::utf16 ? number() : byte();
  return utf8_of(std::move(units));
}

void Cursor::skip_text() {
  switch (static_cast<Encoding>(byte())) {
    case Encoding::null:
    case Encoding::empty:
      return;
    case Encoding::pooled:
      number();
      return;
    case Encoding::utf8:
    case Encoding::latin1:
      take(number());
      return;
    case Encoding::utf16:
      for (std::uint64_t left = count(); left > 0; --left) number();
      return;
  }
  fail("a string has an unknown encoding");
}

void Cursor::fail(std::string_view cause) const {
  input_->fail_at(chunk_offset_ + position_, fmt::format("{}. The recording is damaged.", cause));
}

}  // namespace whyslow::formats::jfr
