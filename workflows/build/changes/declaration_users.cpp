#include <algorithm>
#include <unordered_map>

#include "support/lists.h"
#include "support/text.h"
#include "workflows/build/changes/source_edits.h"

namespace whyslow::changes {
namespace {

// A much used type reaches most of a program within a few steps, and would then say nothing.
constexpr int kMostSteps = 4;
constexpr std::size_t kMostDeclaredNames = 64;
constexpr std::size_t kMostFollowedEdits = 500;

bool is_compiled_alone(const std::string& path) {
  return is_one_of(fs::path(path).extension().native(), ".c .cc .cpp .cxx .C");
}

// The head's items by the identifiers in them.
class Mentions {
 public:
  void add_new_files(const Sources& sources) {
    for (const auto& [path, file] : sources.files(kHead)) {
      if (!indexed_.insert(file).second) continue;
      for (const Item& item : file->items()) {
        for (std::string& word : item.identifiers()) items_[std::move(word)].push_back(&item);
        if (!is_compiled_alone(path)) in_headers_.insert(item.names.begin(), item.names.end());
      }
    }
  }

  // Those that can see the name, given where it is declared.
  std::vector<const Item*> users_of(const std::string& name, const std::string& file) const {
    const auto found = items_.find(name);
    if (found == items_.end()) return {};
    std::vector<const Item*> users = found->second;
    if (!is_compiled_alone(file) || in_headers_.contains(name)) return users;
    const std::string include = fs::path(file).filename().native() + '"';
    std::map<const SourceFile*, bool> sees;
    std::erase_if(users, [&](const Item* user) {
      const auto [known, is_new] = sees.try_emplace(user->file, user->file->path() == file);
      if (is_new && !known->second) known->second = contains(user->file->text(), include);
      return !known->second;
    });
    return users;
  }

 private:
  std::set<const SourceFile*> indexed_;
  std::unordered_map<std::string, std::vector<const Item*>> items_;
  std::unordered_set<std::string_view> in_headers_;
};

// The names that one edit changes, each with the file that declares it.
struct Reach {
  std::size_t edit;
  std::vector<std::pair<std::string, std::string>> names;
  std::size_t followed = 0;

  void add(std::string_view name, const std::string& file) {
    const bool is_known = std::ranges::any_of(names, [&](const auto& known) { return known.first == name; });
    if (!is_known && names.size() < kMostDeclaredNames) names.emplace_back(name, file);
  }

  void take_step(const Mentions& mentions) {
    for (const std::size_t end = names.size(); followed < end; ++followed) {
      const auto [name, file] = names[followed];
      for (const Item* user : mentions.users_of(name, file)) {
        if (user->kind != Item::Kind::declaration) continue;
        // A member that only lies in a changed class, or that has the same name as a changed one, is not changed.
        const bool is_used =
            std::ranges::count(user->tokens, name, &Token::text) > std::ranges::count(user->names, name);
        if (!is_used) continue;
        for (const std::string_view declared : user->names) add(declared, user->file->path());
        if (!user->is_field) continue;
        for (const std::string_view type : user->classes) add(type, user->file->path());
      }
    }
  }
};

}  // namespace

void follow_declarations(SourceEdits& found, Sources& sources, const Matching& matching) {
  std::vector<Reach> reaches;
  for (std::size_t at = 0; at < found.edits.size() && reaches.size() < kMostFollowedEdits; ++at) {
    const Edit& edit = found.edits[at];
    if (edit.declares.empty()) continue;
    Reach& reach = reaches.emplace_back(Reach{at});
    for (const std::string& name : edit.declares) reach.add(name, edit.head.file);
  }
  if (reaches.empty()) return;

  Mentions mentions;
  for (int step = 0; step <= kMostSteps; ++step) {
    std::set<std::string> words;
    for (const Reach& reach : reaches) {
      for (std::size_t at = reach.followed; at < reach.names.size(); ++at) words.insert(reach.names[at].first);
    }
    sources.read_files_mentioning(words);
    mentions.add_new_files(sources);
    if (step == kMostSteps) break;
    for (Reach& reach : reaches) reach.take_step(mentions);
  }

  for (const Reach& reach : reaches) {
    std::vector<std::string>& declares = found.edits[reach.edit].declares;
    std::set<ItemPair> users;
    for (const auto& [name, file] : reach.names) {
      add_once(declares, name);
      for (const Item* user : mentions.users_of(name, file)) {
        if (user->is_function()) users.insert(matching.pair_of(*user));
      }
    }
    for (const ItemPair user : users) found.used_by[user].push_back(reach.edit);
  }
}

}  // namespace whyslow::changes
