#include "workflows/diagnose/explain/merged_code.h"

#include <set>

#include "collectors/symbols/names.h"
#include "support/text.h"
#include "workflows/diagnose/explain/plain_name.h"

namespace whyslow::explain {
namespace {

using NameGroup = std::set<std::string>;

// The two sides may have merged one function with different others.
void add_group(std::vector<NameGroup>& groups, NameGroup group) {
  for (NameGroup& other : groups) {
    if (std::ranges::any_of(other, [&](const std::string& name) { return group.contains(name); }))
      group.merge(std::exchange(other, {}));
  }
  std::erase(groups, NameGroup());
  groups.push_back(std::move(group));
}

}  // namespace

std::map<std::string, std::string> shared_names(const BothSides<Observed>& sides, const changes::Changes& changes) {
  std::set<std::string> lists;
  for (const Observed& side : sides) {
    for (const auto& [kind, capture] : *side.captures) {
      for (size_t id = 0; id < capture.profile.frame_count(); ++id) {
        const std::string_view name = capture.profile.function(FrameId(id));
        if (contains(name, symbols::kOr)) lists.insert(plain_name(name));
      }
    }
  }
  std::vector<NameGroup> groups;
  for (const std::string& list : lists) {
    const std::vector<std::string> functions = symbols::functions_in(list);
    if (functions.size() > 1) add_group(groups, {functions.begin(), functions.end()});
  }
  if (groups.empty()) return {};

  NameGroup edited;
  for (const changes::Function& function : changes.functions) {
    if (changes.knows_source && function.source == changes::SourceChange::edited)
      edited.insert(plain_name(function.latest().name));
  }
  std::map<std::string, std::string> names;
  for (const NameGroup& group : groups) {
    std::vector<std::string> named;
    std::ranges::set_intersection(group, edited, std::back_inserter(named));
    if (named.size() != 1) named.assign(group.begin(), group.end());
    const std::string shared = symbols::merged_name(named);
    for (const std::string& function : group) names[function] = shared;
  }
  for (const std::string& list : lists) {
    if (const auto first = names.find(symbols::functions_in(list)[0]); first != names.end())
      names[list] = first->second;
  }
  return names;
}

}  // namespace whyslow::explain
