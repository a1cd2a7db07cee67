#include "collectors/results/go_names.h"

#include <algorithm>
#include <map>

#include "collectors/results/clean_text.h"
#include "support/text.h"

namespace whyslow::results {
namespace {

struct NameParts {
  std::string_view stem;
  std::string_view number;  // Empty where the name ends in none.
};

NameParts parts_of(std::string_view name) {
  static const Pattern numbered(R"((.*)-(\d+)$)");
  NameParts parts{name, {}};
  numbered.match(name, parts.stem, parts.number);
  return parts;
}

}  // namespace

GoSuffixes::GoSuffixes(std::span<const std::string_view> names) {
  static const Pattern ends_in_value(R"(.*[^A-Za-z\d]\d+$)");
  const std::set<std::string_view> all(names.begin(), names.end());
  std::map<std::string_view, std::set<std::string_view>> numbers_by_stem;
  std::set<std::string_view> last_parts;
  bool has_second_number = false;
  for (const std::string_view name : all) {
    const auto [stem, number] = parts_of(name);
    if (!contains(stem, "/")) suffixes_.insert(number);  // A function's own name has no hyphen.
    numbers_by_stem[stem].insert(number);
    last_parts.insert(stem.substr(stem.rfind('/') + 1));
    has_second_number = has_second_number || ends_in_value.match(stem);
  }
  if (!suffixes_.empty() || all.empty()) return;
  // Go gives every benchmark the same suffixes. Sizes look like that too, but only after one word, as in "Get/size-64"
  // and "Put/size-64", and not after a number.
  const std::set<std::string_view>& first = numbers_by_stem.begin()->second;
  const bool all_alike = std::ranges::all_of(numbers_by_stem, [&](const auto& stem) { return stem.second == first; });
  const bool may_be_sizes = !has_second_number && (last_parts.size() == 1 || (first.size() > 1 && !first.contains("")));
  if (all_alike && !may_be_sizes) suffixes_ = first;
  if (!all_alike && std::ranges::any_of(all, [](std::string_view name) { return parts_of(name).number.empty(); }))
    suffixes_ = {""};
}

std::string_view GoSuffixes::stem(std::string_view name) const {
  const auto [stem, number] = parts_of(name);
  return suffixes_.contains(number) ? stem : name;
}

std::string_view GoSuffixes::processors(std::string_view name) const {
  const std::string_view number = parts_of(name).number;
  return !number.empty() && (suffixes_.empty() || suffixes_.contains(number)) ? number : "1";
}

}  // namespace whyslow::results
