#pragma once

#include <set>
#include <span>
#include <string_view>

namespace whyslow::results {

// Go ends a name in "-8" when GOMAXPROCS is 8, and adds nothing when it is 1. A sub-benchmark such as "size-64" can end
// like that by itself, so only a file's names together show which endings are Go's.
class GoSuffixes {
 public:
  explicit GoSuffixes(std::span<const std::string_view> names);

  // The name without Go's suffix. Where the file leaves that open, it is the whole name.
  std::string_view stem(std::string_view name) const;
  // Where the file leaves that open, any number that the name ends in.
  std::string_view processors(std::string_view name) const;

 private:
  std::set<std::string_view> suffixes_;  // With "" for one processor. Empty where they are not known.
};

}  // namespace whyslow::results
