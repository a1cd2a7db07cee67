#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include <string_view>

#include "collectors/profile/profile.h"

namespace whyslow::formats {

// Debian's Abseil hashes its own string_view much faster than the standard one.
inline absl::string_view hashable(std::string_view text) { return {text.data(), text.size()}; }

// Stands for the text of a stack that was parsed before. It is the text's length and a 64-bit hash with a seed that
// differs in each run, because keeping the text would take as much memory as the file. Among ten million distinct
// stacks, the chance that two get one key is below one in 100,000.
struct TextKey {
  explicit TextKey(std::string_view text, StackId below = StackId::root)
      : hash(absl::Hash<absl::string_view>()(hashable(text))), size(text.size()), parent(below) {}

  friend bool operator==(const TextKey&, const TextKey&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash state, const TextKey& key) {
    return Hash::combine(std::move(state), key.hash + index(key.parent));
  }

  std::uint64_t hash;
  std::uint32_t size;
  StackId parent;
};

using StackMemo = absl::flat_hash_map<TextKey, StackId>;

}  // namespace whyslow::formats
