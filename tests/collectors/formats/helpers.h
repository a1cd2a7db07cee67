#pragma once

#include <string>
#include <string_view>

#include "collectors/formats/formats.h"
#include "support/failure.h"
#include "tests/support/testing.h"

namespace whyslow::formats {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

inline ProfileFile parse(std::string_view bytes, const ReadOptions& options = {}) {
  return parse_profile(bytes, "input", options);
}

inline std::string as_folded(std::string_view bytes, const ReadOptions& options = {}) {
  return to_folded(parse(bytes, options).profile);
}

// The message with which the bytes are refused.
inline std::string refusal(std::string_view bytes, const ReadOptions& options = {}) {
  try {
    parse(bytes, options);
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "(accepted)";
}

inline std::string fixture(const std::string& name) {
  return read_file(testing::source_path("tests/collectors/formats/fixtures/" + name));
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

template <typename... Plain>
std::string bytes_of(const Plain&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

}  // namespace whyslow::formats
