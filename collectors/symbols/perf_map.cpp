#include <map>

#include "collectors/symbols/symbolizer.h"
#include "support/text.h"

namespace whyslow::symbols {
namespace {

std::optional<std::uint64_t> take_hexadecimal(std::string_view& line) {
  const std::size_t end = std::min(line.find_first_of(kSpaces), line.size());
  const std::string_view word = line.substr(0, end);
  line = trim(line.substr(end));
  return parse_number<std::uint64_t>(word.substr(word.starts_with("0x") ? 2 : 0), 16);
}

}  // namespace

std::vector<std::string> resolve_perf_map(const std::string& map_text, std::span<const std::uint64_t> addresses) {
  std::multimap<std::uint64_t, std::size_t> unnamed;
  for (std::size_t at = 0; at < addresses.size(); ++at) unnamed.emplace(addresses[at], at);
  std::vector<std::string> names(addresses.size());
  const auto lines = split(map_text, "\r\n");
  // A JIT reuses memory, and its last word on an address counts.
  for (auto line = lines.rbegin(); line != lines.rend() && !unnamed.empty(); ++line) {
    std::string_view rest = trim(*line);
    const auto start = take_hexadecimal(rest);
    const auto size = take_hexadecimal(rest);
    if (!start || !size || rest.empty()) continue;
    for (auto inside = unnamed.lower_bound(*start); inside != unnamed.end() && inside->first - *start < *size;) {
      names[inside->second] = rest;
      inside = unnamed.erase(inside);
    }
  }
  return names;
}

}  // namespace whyslow::symbols
