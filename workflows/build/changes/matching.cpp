#include "workflows/build/changes/matching.h"

#include <algorithm>
#include <string>

namespace whyslow::changes {
namespace {

constexpr double kLeastSimilarity = 0.7;
constexpr std::size_t kMostComparisons = 250'000;

std::string kind_and_name(const Item& item) { return static_cast<char>('0' + static_cast<int>(item.kind)) + item.name; }

std::string spelling_until(const Item& item, std::string_view end) {
  std::string spelling = kind_and_name(item);
  for (const Token& token : item.tokens) {
    if (token.is(end)) break;
    spelling.append(" ").append(token.text);
  }
  return spelling;
}

// Each token, and each pair of neighbours with identifiers blanked, so that renaming costs half at most.
std::vector<std::size_t> features_of(const Item& item) {
  std::vector<std::size_t> features;
  std::size_t previous_shape = 0;
  for (const Token& token : item.tokens) {
    const std::size_t spelling = token.text == item.own_name() ? 1 : std::hash<std::string_view>()(token.text);
    const std::size_t shape = token.is_identifier() ? 1 : spelling;
    features.insert(features.end(), {spelling, previous_shape * 31 + shape + 7});
    previous_shape = shape;
  }
  std::ranges::sort(features);
  return features;
}

double similarity(const std::vector<std::size_t>& a, const std::vector<std::size_t>& b) {
  const double half_total = (a.size() + b.size()) / 2.0;
  if (std::min(a.size(), b.size()) <= kLeastSimilarity * half_total) return 0;
  std::vector<std::size_t> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return shared.size() / half_total;
}

std::size_t uses_of(const Item& item, std::string_view name) {
  return std::ranges::count(item.tokens, name, &Token::text);
}

}  // namespace

Matching::Matching(std::span<const FilePair> changed) {
  const auto items_of = [&](const SourceFile* file, auto pair_alone) {
    Items items;
    if (file == nullptr) return items;
    for (const Item& item : file->items()) {
      items.push_back(&item);
      pairs_[&item] = pair_alone(&item);
      if (!item.is_field) declared_.insert(item.names.begin(), item.names.end());
    }
    return items;
  };
  const auto join_by_name = [&](Items& base, Items& head) {
    join_by(base, head, [](const Item& item) { return spelling_until(item, ""); });
    join_by(base, head, [](const Item& item) { return spelling_until(item, "{"); });
    join_by(base, head, [](const Item& item) { return item.name.empty() ? "" : kind_and_name(item); });
  };
  Items base_rest;
  Items head_rest;
  for (const FilePair& file : changed) {
    Items base = items_of(file.base, [](const Item* item) { return ItemPair{item, nullptr}; });
    Items head = items_of(file.head, [](const Item* item) { return ItemPair{nullptr, item}; });
    join_by_name(base, head);
    base_rest.insert(base_rest.end(), base.begin(), base.end());
    head_rest.insert(head_rest.end(), head.begin(), head.end());
  }
  join_by_name(base_rest, head_rest);
  join_similar(base_rest, head_rest);
}

void Matching::join(const Item* base, const Item* head) {
  pairs_[base] = pairs_[head] = {base, head};
  if (base->names.size() != head->names.size()) return;
  for (std::size_t at = 0; at < base->names.size(); ++at) {
    // Names that changed places, as in "int a, b;", were not renamed.
    if (uses_of(*head, base->names[at]) == 0) renames_.emplace(base->names[at], head->names[at]);
  }
}

// Items with equal keys are joined in order, and leave the lists. An empty key joins nothing.
template <typename Key>
void Matching::join_by(Items& base, Items& head, Key key) {
  std::unordered_map<std::string, std::vector<const Item*>> waiting;
  for (auto item = base.rbegin(); item != base.rend(); ++item) waiting[key(**item)].push_back(*item);
  waiting.erase("");
  std::erase_if(head, [&](const Item* item) {
    const auto equal = waiting.find(key(*item));
    if (equal == waiting.end() || equal->second.empty()) return false;
    join(equal->second.back(), item);
    equal->second.pop_back();
    return true;
  });
  std::erase_if(base, [&](const Item* item) { return pairs_[item].head != nullptr; });
}

void Matching::join_similar(Items& base, Items& head) {
  if (base.size() * head.size() > kMostComparisons) {
    for (Items* items : {&base, &head}) std::erase_if(*items, [](const Item* item) { return !item->is_function(); });
    if (base.size() * head.size() > kMostComparisons) return;
  }
  std::vector<std::vector<std::size_t>> head_features;
  for (const Item* item : head) head_features.push_back(features_of(*item));
  std::vector<std::pair<double, ItemPair>> candidates;
  for (const Item* old : base) {
    const auto features = features_of(*old);
    for (std::size_t at = 0; at < head.size(); ++at) {
      if (old->kind != head[at]->kind || old->is_field != head[at]->is_field) continue;
      const double score = similarity(features, head_features[at]);
      const double same_name = old->own_name() == head[at]->own_name() ? 0.1 : 0;
      if (score >= kLeastSimilarity) candidates.emplace_back(score + same_name, ItemPair{old, head[at]});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &std::pair<double, ItemPair>::first);
  for (const auto& [score, pair] : candidates) {
    if (pairs_[pair.base].head == nullptr && pairs_[pair.head].base == nullptr) join(pair.base, pair.head);
  }
}

ItemPair Matching::pair_of(const Item& item) const {
  const auto found = pairs_.find(&item);
  return found == pairs_.end() ? ItemPair{&item, &item} : found->second;
}

// Whether the name's first use in the item looks like the declaration of a parameter or variable.
bool Matching::is_local(const Item& item, std::string_view name) const {
  const auto first = std::ranges::find(item.tokens, name, &Token::text);
  if (first == item.tokens.begin() || item.tokens.end() - first < 2 || item.is_field) return false;
  const Token& before = first[-1];
  if (!is_one_of(first[1].text, "= ; , ) : { [ (")) return false;
  if (before.is_word()) return !is_one_of(before.text, "return else new case throw do delete goto sizeof in struct");
  // "T* name" cannot be told from a product, nor "T<U> name" from a comparison, so these need more signs.
  if (!is_one_of(before.text, "* & > ]") || declared_.contains(name) || is_upper_case(name)) return false;
  return item.kind == Item::Kind::prototype || (uses_of(item, name) > 1 && !first[1].is("[")) || first[1].is("=");
}

bool Matching::is_cosmetic(ItemPair pair, std::span<const Token> base, std::span<const Token> head) const {
  if (pair.base == nullptr || pair.head == nullptr || base.size() != head.size()) return false;
  const auto is_same = [&](std::string_view old, std::string_view now) {
    return old == now || renames_.contains({old, now});
  };
  if (!is_same(pair.base->previous_field, pair.head->previous_field)) return false;
  std::map<std::string_view, std::string_view> locals;
  for (std::size_t at = 0; at < base.size(); ++at) {
    const std::string_view old = base[at].text;
    const std::string_view now = head[at].text;
    if (is_same(old, now)) continue;
    if (!base[at].is_identifier() || !head[at].is_identifier()) return false;
    const auto [local, is_new] = locals.try_emplace(old, now);
    if (local->second != now) return false;
    // One variable in place of another, as in swapped indices, is no rename: both exist on both sides.
    if (is_new && !(is_local(*pair.base, old) && is_local(*pair.head, now) && uses_of(*pair.base, now) == 0 &&
                    uses_of(*pair.head, old) == 0)) {
      return false;
    }
  }
  return true;
}

bool Matching::is_cosmetic(ItemPair pair) const {
  return pair.base != nullptr && pair.head != nullptr && is_cosmetic(pair, pair.base->tokens, pair.head->tokens);
}

}  // namespace whyslow::changes
