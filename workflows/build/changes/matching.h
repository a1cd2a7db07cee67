#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "workflows/build/changes/source_file.h"

namespace whyslow::changes {

// One function or declaration on both sides. Null where it does not exist; the same item twice in an unchanged file.
struct ItemPair {
  const Item* base = nullptr;
  const Item* head = nullptr;

  const Item& latest() const { return head != nullptr ? *head : *base; }
  bool operator<(const ItemPair& other) const { return std::pair(base, head) < std::pair(other.base, other.head); }
};

// A file on both sides; null where it does not exist.
struct FilePair {
  const SourceFile* base = nullptr;
  const SourceFile* head = nullptr;
};

// Finds the items of changed files again on the other side, through renames and moves.
class Matching {
 public:
  explicit Matching(std::span<const FilePair> changed);

  ItemPair pair_of(const Item& item) const;
  // Whether these tokens of the pair's items mean the same: equal but for names that changed throughout.
  bool is_cosmetic(ItemPair pair, std::span<const Token> base, std::span<const Token> head) const;
  bool is_cosmetic(ItemPair pair) const;

 private:
  using Items = std::vector<const Item*>;
  using Renames = std::set<std::pair<std::string_view, std::string_view>>;

  void join(const Item* base, const Item* head);
  template <typename Key>
  void join_by(Items& base, Items& head, Key key);
  void join_similar(Items& base, Items& head);
  bool is_local(const Item& item, std::string_view name) const;

  std::unordered_map<const Item*, ItemPair> pairs_;
  Renames renames_;
  std::unordered_set<std::string_view> declared_;
};

}  // namespace whyslow::changes
