#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The width of text in a monospace font, where an East Asian character takes two columns and an accent none.
namespace whyslow {

std::size_t count_columns(std::string_view text);
// At most `limit` columns, ending in "…" where some were cut.
std::string shorten_to(std::string_view text, std::size_t limit);

}  // namespace whyslow
