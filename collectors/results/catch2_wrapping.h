#pragma once

#include <span>
#include <string>
#include <string_view>

// Undoes the wrapping of a name in Catch2's console. It breaks a line at the last space or punctuation within the
// column's width, dropping the space, and else inside a word, adding a hyphen.
namespace whyslow::results::catch2 {

// Whether `next` could be the line after `line`, which is so if its start would not have fitted.
bool wraps_before(std::string_view line, std::string_view next, std::size_t width);

std::string unwrap(std::span<const std::string_view> lines, std::size_t width);

}  // namespace whyslow::results::catch2
