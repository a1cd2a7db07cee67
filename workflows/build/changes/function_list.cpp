#include "workflows/build/changes/function_list.h"

#include <algorithm>
#include <tuple>

#include "collectors/profile/languages.h"
#include "collectors/symbols/names.h"
#include "support/text.h"

namespace whyslow::changes {
namespace {

constexpr std::size_t kMostUnprofiled = 2000;

// The profiled functions that one piece of source became: overloads, or instances of a template.
using Instances = BothSides<std::vector<const ProfiledFunction*>>;

bool is_named(const Item& item, const ProfiledFunction& function) {
  return item.is_function() && item.name == symbols::without_template_arguments(function.name);
}

// "<range.js>" or "parse.<lambda>". It is no instance of the function that holds it, and must not lend that its name.
bool is_unnamed_callback(const ProfiledFunction& function) {
  return languages::is_script(function.module) && function.name.ends_with('>');
}

// The debug information says where a function is; the outline says how far it reaches.
const Item* item_in_file(const SourceFile& file, const ProfiledFunction& function) {
  const int line = function.start_line != 0 ? function.start_line
                   : function.lines.empty() ? 0
                                            : *function.lines.begin();
  const bool is_lambda = function.name.ends_with(symbols::kLambda);
  const auto rank = [&](const Item& item) {
    const bool fits = item.is_function() && is_lambda == (item.kind == Item::Kind::lambda);
    return std::tuple(fits, is_named(item, function), item.first_line);
  };
  const Item* best = nullptr;
  for (const Item& item : file.items()) {
    if (line != 0 ? !item.covers(line) : !is_named(item, function)) continue;
    if (best == nullptr || rank(item) > rank(*best)) best = &item;
  }
  return best;
}

class FunctionLister {
 public:
  FunctionLister(const Sources& sources, const Matching& matching, const SourceEdits& edits)
      : sources_(sources), matching_(matching), edits_(edits) {}

  void add_profiled(Side side, const ProfiledFunction& function) {
    const SourceFile* file = sources_.file(side, function.file);
    const Item* item = file != nullptr ? item_in_file(*file, function) : item_by_name(side, function);
    if (item != nullptr && item->is_function() && is_unnamed_callback(function)) return;
    if (item != nullptr && sources_.is_compared(*item->file)) {
      in_source_[matching_.pair_of(*item)][side].push_back(&function);
    } else {
      by_name_[function.name][side].push_back(&function);
    }
  }

  std::vector<ListedFunction> finish() {
    for (auto& [pair, instances] : in_source_) add_instances(pair, instances);
    for (const auto& [name, instances] : by_name_) add_without_source(instances);
    const std::size_t most = listed_.size() + kMostUnprofiled;
    for (const auto* touched : {&edits_.inside, &edits_.used_by}) {
      for (const auto& [pair, indices] : *touched) {
        if (listed_.size() < most && pair.latest().is_function() && in_source_.try_emplace(pair).second) add(pair, {});
      }
    }
    std::ranges::stable_sort(listed_, {}, [](const ListedFunction& listed) {
      const Definition& latest = listed.function.latest();
      return std::tuple<bool, const std::string&, int>(!listed.is_profiled, latest.file, latest.first_line);
    });
    return std::move(listed_);
  }

 private:
  // For a program without debug information.
  const Item* item_by_name(Side side, const ProfiledFunction& function) {
    if (!function.file.empty()) return nullptr;
    if (named_[side].empty()) {
      for (const auto& [path, file] : sources_.files(side)) {
        for (const Item& item : file->items()) {
          if (item.kind == Item::Kind::function) named_[side].emplace(item.name, &item);
        }
      }
    }
    const std::string name = symbols::without_template_arguments(function.name);
    return named_[side].count(name) == 1 ? named_[side].find(name)->second : nullptr;
  }

  // Equal names go together, and the rest in order: a template's arguments may have changed.
  void add_instances(ItemPair pair, Instances& instances) {
    std::erase_if(instances[kBase], [&](const ProfiledFunction* base) {
      const auto head = std::ranges::find(instances[kHead], base->name, &ProfiledFunction::name);
      if (head == instances[kHead].end()) return false;
      add(pair, {base, *head});
      instances[kHead].erase(head);
      return true;
    });
    const auto nth = [&](Side side, std::size_t at) {
      return at < instances[side].size() ? instances[side][at] : nullptr;
    };
    for (std::size_t at = 0; at < std::max(instances[kBase].size(), instances[kHead].size()); ++at) {
      const ProfiledFunction* base = nth(kBase, at);
      const ProfiledFunction* head = nth(kHead, at);
      // One item may stand for several functions, such as a class for its implicit members.
      const bool are_related =
          base == nullptr || head == nullptr || pair.latest().name != (pair.base ? pair.base->name : "") ||
          symbols::without_template_arguments(base->name) == symbols::without_template_arguments(head->name);
      if (!are_related) add(pair, {std::exchange(base, nullptr), nullptr});
      add(pair, {base, head});
    }
  }

  ListedFunction& start_entry(BothSides<const ProfiledFunction*> seen) {
    ListedFunction& listed = listed_.emplace_back();
    for (const ProfiledFunction* function : seen) {
      if (function == nullptr) continue;
      listed.is_profiled = true;
      listed.hosts.insert(function->hosts.begin(), function->hosts.end());
    }
    return listed;
  }

  void add(ItemPair pair, BothSides<const ProfiledFunction*> seen) {
    ListedFunction& listed = start_entry(seen);
    listed.is_outlined = true;
    Function& function = listed.function;
    const auto define = [&](const Item* item, const Item* other, Side side) -> std::optional<Definition> {
      if (item == nullptr) return std::nullopt;
      const ProfiledFunction* named =
          seen[side] == nullptr && other != nullptr && other->name == item->name ? seen[1 - side] : seen[side];
      return Definition{named != nullptr ? named->name : item->name, item->file->path(), item->first_line,
                        item->last_line};
    };
    function.base = define(pair.base, pair.head, kBase);
    function.head = define(pair.head, pair.base, kHead);
    const auto inside = edits_.inside.find(pair);
    if (inside != edits_.inside.end()) {
      std::ranges::copy_if(inside->second, std::back_inserter(function.edits),
                           [&](std::size_t edit) { return !edits_.edits[edit].cosmetic; });
    }
    if (const auto used = edits_.used_by.find(pair); used != edits_.used_by.end()) function.uses = used->second;
    function.source = pair.base == nullptr            ? SourceChange::added
                      : pair.head == nullptr          ? SourceChange::removed
                      : !function.edits.empty()       ? SourceChange::edited
                      : inside != edits_.inside.end() ? SourceChange::cosmetic
                                                      : SourceChange::none;
  }

  // Its extent is then what the profiles saw of it.
  void add_without_source(const Instances& instances) {
    for (std::size_t at = 0; at < std::max(instances[kBase].size(), instances[kHead].size()); ++at) {
      BothSides<const ProfiledFunction*> seen{};
      for (const Side side : kSides) seen[side] = at < instances[side].size() ? instances[side][at] : nullptr;
      Function& function = start_entry(seen).function;
      for (const Side side : kSides) {
        const ProfiledFunction* here = seen[side];
        Definition& definition = (side == kBase ? function.base : function.head).emplace();
        definition.name = (here != nullptr ? here : seen[1 - side])->name;
        definition.file = (here != nullptr ? here : seen[1 - side])->file;
        if (here == nullptr) continue;
        definition.first_line = here->start_line;
        definition.last_line = std::max(here->start_line, here->lines.empty() ? 0 : *here->lines.rbegin());
        add_overlapping_edits(function, definition, side);
      }
    }
  }

  void add_overlapping_edits(Function& function, const Definition& definition, Side side) const {
    const SourceFile* file = sources_.file(side, definition.file);
    if (file == nullptr || !sources_.is_compared(*file)) return;
    for (std::size_t at = 0; at < edits_.edits.size(); ++at) {
      const Lines& lines = side == kBase ? edits_.edits[at].base : edits_.edits[at].head;
      if (!edits_.edits[at].cosmetic && lines.file == definition.file && lines.first <= definition.last_line &&
          lines.first + lines.count > definition.first_line && std::ranges::count(function.edits, at) == 0) {
        function.edits.push_back(at);
      }
    }
    function.source = function.edits.empty() ? SourceChange::none : SourceChange::edited;
  }

  const Sources& sources_;
  const Matching& matching_;
  const SourceEdits& edits_;
  std::map<ItemPair, Instances> in_source_;
  std::map<std::string, Instances> by_name_;
  BothSides<std::multimap<std::string, const Item*>> named_;
  std::vector<ListedFunction> listed_;
};

}  // namespace

std::vector<ListedFunction> list_functions(const BothSides<ProfiledCode>& profiled, const Sources& sources,
                                           const Matching& matching, const SourceEdits& edits) {
  FunctionLister lister(sources, matching, edits);
  for (const Side side : kSides) {
    for (const ProfiledFunction& function : profiled[side].functions) lister.add_profiled(side, function);
  }
  return lister.finish();
}

}  // namespace whyslow::changes
