#include "collectors/results/parameter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "collectors/results/quantity.h"
#include "support/text.h"

namespace whyslow::results {

std::string canonical_parameter(std::string_view value) {
  std::string text(trim(value));
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  std::string number = text;
  // Locales also group digits with a no-break space, a narrow one, or a curly apostrophe.
  for (const char* separator : {"\u00a0", "\u202f", "\u2019"}) number = replace_all(number, separator, "'");
  const auto printed = parse_printed(number, ThreeDigits::thousands);
  return printed ? fmt::format("{}", printed->value) : text;
}

}  // namespace whyslow::results
