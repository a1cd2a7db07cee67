#include "workflows/explain/suspects.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

// Scores are relative likelihoods, with 1 for cost on an edited line. Only their order matters.
constexpr double kFirstCaller = 0.8;
constexpr double kEachFurtherCaller = 0.93;
constexpr double kAskedForMore = 0.7;     // There are signs that its caller is behind its change.
constexpr double kSameMachineCode = 0.4;  // The edit can still act through data or through the callers' code.
constexpr double kUsesDeclaration = 0.9;
constexpr double kServesAnEditAndAltersCode = 0.8;
constexpr double kServesAnEdit = 0.6;  // Such as a member that was added for an edited method.
// In C nearly every function takes a pointer to some changed struct, and an edited one has other code anyway.
constexpr double kBesideOwnEdit = 0.55;
constexpr double kCompilerFlags = 0.75;
constexpr double kBuildFile = 0.3;
constexpr double kCalledNearby = 0.62;
constexpr double kStartsTheCode = 0.5;
constexpr double kUnconnected = 0.2;
constexpr double kSharesData = 0.12;
constexpr double kOwnCostChanged = 0.12;
constexpr double kNewSignature = 0.15;  // Arguments are copied and converted in the caller.
// Below this, a suspect is believed only for a change too large to come from layout or noise.
constexpr double kConvincing = 0.45;
constexpr double kLargeChange = 0.2;
constexpr size_t kMostHops = 3;

class Lineup {
 public:
  Lineup(const Inquiry& inquiry, size_t account)
      : inquiry_(inquiry),
        histories_(inquiry.histories),
        number_(account),
        account_(inquiry.accounts[account]),
        path_(inquiry.tree().path_to(account_.heaviest)) {
    // Frames below the site were found to be part of it.
    while (!path_.empty() && path_.back() != account_.site) path_.pop_back();
  }

  Suspect deepest_edited() const {
    const auto found = std::find_if(path_.rbegin(), path_.rend(), [&](FunctionId function) {
      return histories_.of(function).edited && !histories_.of(function).code_is_same;
    });
    return found == path_.rend() ? Suspect{account_.site} : Suspect{named_for(*found), Link::on_stack};
  }

  Suspect best() const {
    Suspect best = best_off_stack();
    const auto consider = [&](const Suspect& suspect) {
      if (suspect.score > best.score) best = suspect;
    };
    for (size_t depth = path_.size(); depth-- > 0;) {
      const bool recurs_below = std::find(path_.begin() + depth + 1, path_.end(), path_[depth]) != path_.end();
      if (recurs_below) continue;
      if (histories_.of(path_[depth]).edited) consider(edited_on_stack(depth));
      if (!histories_.of(path_[depth]).uses.empty()) consider(declaration_on_stack(depth));
    }
    consider(build_settings());
    const bool is_large = std::abs(account_.change.delta()) >= kLargeChange * account_.change.cost();
    return best.score >= (is_large ? kUnconnected : kConvincing) ? best : Suspect{account_.site};
  }

 private:
  double nearness(size_t depth) const {
    const size_t distance = path_.size() - 1 - depth;
    return distance == 0 ? 1 : kFirstCaller * std::pow(kEachFurtherCaller, std::min<size_t>(distance - 1, 6));
  }

  // Machine code is compared by whole symbols, so without sources a change may lie in any function inlined into one.
  FunctionId named_for(FunctionId edited) const {
    if (histories_.changes().knows_source) return edited;
    for (auto at = path_.rbegin(); *at != edited; ++at) {
      if (!inquiry_.tree().function(*at).inlined) return edited;
    }
    return account_.site;
  }

  Suspect edited_on_stack(size_t depth) const {
    const FunctionId function = path_[depth];
    const NearestEdit nearest =
        nearest_edit(inquiry_, function, inquiry_.nodes_of(number_), account_.change.delta() > 0 ? kHead : kBase);
    double score = nearness(depth) * nearest.closeness;
    if (histories_.of(function).code_is_same) score *= kSameMachineCode;
    for (const CallCosts::Call& call : inquiry_.calls.calls_to(function)) {
      if (depth == 0 || call.caller != path_[depth - 1] || !histories_.of(call.caller).edited) continue;
      if (inquiry_.calls.changed_only_here(call) || inquiry_.calls.changed_with_siblings(call)) score *= kAskedForMore;
    }
    return {named_for(function), Link::on_stack, nearest.edit, {}, score};
  }

  Suspect declaration_on_stack(size_t depth) const {
    const FunctionId user = path_[depth];
    const History& history = histories_.of(user);
    const size_t edit = histories_.declaration_used_by(user);
    double score = kUsesDeclaration * nearness(depth) * (history.code_is_same ? kSameMachineCode : 1);
    if (history.edited && !histories_.names_directly(user, edit)) {
      score *= kBesideOwnEdit;
    } else if (histories_.serves_an_edit(edit)) {
      score *= history.code_differs && !history.edited ? kServesAnEditAndAltersCode : kServesAnEdit;
    }
    const bool reaches_site = inquiry_.tree().is_entry(user) || histories_.of(account_.site).code_differs;
    return {reaches_site ? account_.site : user, Link::declaration, edit, user, score};
  }

  Suspect build_settings() const {
    const changes::Changes& changes = histories_.changes();
    if (histories_.of(account_.site).code_is_same) return {};
    const auto found = std::ranges::find_if(
        changes.edits, [](const changes::Edit& edit) { return edit.build_file && !edit.cosmetic; });
    Suspect suspect{account_.site, Link::build};
    if (found != changes.edits.end()) suspect.edit = found - changes.edits.begin();
    suspect.score = !changes.flags.empty() ? kCompilerFlags : suspect.edit ? kBuildFile : 0;
    return suspect;
  }

  // How directly a function that is not on the stack is tied to one that is.
  double connection(FunctionId function) const {
    // Machine code also differs for no reason that matters, so by itself it makes no suspect.
    double best = histories_.changes().knows_source ? kUnconnected : 0;
    std::vector<FunctionId> reached{function};
    for (size_t hop = 0; hop < kMostHops; ++hop) {
      std::set<FunctionId> callers;
      for (const FunctionId callee : reached) {
        callers.insert(histories_.of(callee).callers.begin(), histories_.of(callee).callers.end());
        for (const CallCosts::Call& call : inquiry_.calls.calls_to(callee)) callers.insert(call.caller);
      }
      // A call through a pointer, or one that ends its caller, can leave no trace on the stack.
      if (std::ranges::any_of(callers, [&](FunctionId caller) { return mentions(caller, account_.site); })) {
        best = std::max(best, kCalledNearby * std::pow(kEachFurtherCaller, hop + 1));
      }
      for (size_t depth = 0; depth < path_.size(); ++depth) {
        const double steps = static_cast<double>(hop + std::min<size_t>(path_.size() - 1 - depth, 6));
        if (callers.contains(path_[depth])) best = std::max(best, kCalledNearby * std::pow(kEachFurtherCaller, steps));
      }
      reached.assign(callers.begin(), callers.end());
    }
    if (mentions(function, account_.site)) best = std::max(best, kCalledNearby);
    // A thread's stack does not hold the function that started it.
    return !path_.empty() && mentions(function, path_.front()) ? std::max(best, kStartsTheCode) : best;
  }

  bool mentions(FunctionId function, FunctionId other) const {
    const std::string& name = inquiry_.tree().function(other).name;
    const std::string unqualified = name.substr(name.find_last_of(":.") + 1);
    return histories_.is_rare(unqualified) && histories_.of(function).identifiers.contains(unqualified);
  }

  bool site_mentions(const std::string& identifier) const {
    const size_t near_site = std::min<size_t>(path_.size(), 2);
    return histories_.is_rare(identifier) &&
           std::any_of(path_.end() - near_site, path_.end(), [&](FunctionId function) {
             return !inquiry_.tree().is_entry(function) && histories_.of(function).identifiers.contains(identifier);
           });
  }

  std::optional<size_t> signature_edit(const History& history) const {
    const changes::Definition* definition = history.definition;
    if (history.one_sided() || definition == nullptr || definition->first_line == definition->last_line) return {};
    for (const size_t edit : history.edits) {
      const changes::Lines& lines = histories_.changes().edits[edit].head;
      if (lines.count > 0 && lines.first <= definition->first_line) return edit;
    }
    return {};
  }

  Suspect off_stack(FunctionId function) const {
    const History& history = histories_.of(function);
    Suspect suspect{function, Link::off_stack, {}, {}, connection(function)};
    if (!history.edited) {
      const size_t edit = histories_.declaration_used_by(function);
      // A user that is called on the way to the cost steers it. One that only sets things up says less than the site.
      const bool steers = std::ranges::any_of(history.callers, [&](FunctionId caller) {
        return caller != account_.site && !inquiry_.tree().is_entry(caller) && std::ranges::count(path_, caller) > 0;
      });
      suspect = {steers ? function : account_.site, Link::declaration, edit, function, suspect.score};
    }
    const auto mentioned = [&](const std::string& identifier) { return site_mentions(identifier); };
    if (std::ranges::any_of(history.identifiers, mentioned)) suspect.score += kSharesData / 2;
    for (const size_t edit : history.edits) {
      if (!std::ranges::any_of(histories_.changes().edits[edit].identifiers, mentioned)) continue;
      suspect.score += kSharesData / 2;
      suspect.edit = edit;
      break;
    }
    const BothSides<double>& own = inquiry_.calls.of(function);
    if (std::abs(change_in(own)) >= std::max(0.05 * std::abs(inquiry_.change), kLargeChange * larger_of(own))) {
      suspect.score += kOwnCostChanged;
    }
    if (const auto edit = signature_edit(history);
        edit && std::ranges::count(history.callers, account_.site) > 0 && !histories_.of(account_.site).code_is_same) {
      suspect.score += kNewSignature;
      suspect.edit = edit;
    }
    if (history.code_is_same) {
      const auto differs = [&](FunctionId caller) { return histories_.of(caller).code_differs; };
      suspect.score *= std::ranges::any_of(history.callers, differs) ? kFirstCaller : kSameMachineCode;
    }
    if (!history.edited && histories_.serves_an_edit(histories_.declaration_used_by(function)))
      suspect.score *= kServesAnEdit;
    return suspect;
  }

  // Nothing on the stack vouches for these, so the best must be clearly ahead of the rest.
  Suspect best_off_stack() const {
    std::vector<Suspect> suspects;
    for (const FunctionId function : histories_.touched()) {
      const History& history = histories_.of(function);
      const bool is_part_of_callers_edit =
          history.one_sided() && std::ranges::any_of(history.callers, [&](FunctionId caller) {
            return caller != function && histories_.of(caller).edited;
          });
      if (!is_part_of_callers_edit && std::ranges::find(path_, function) == path_.end()) {
        suspects.push_back(off_stack(function));
      }
    }
    if (suspects.empty()) return lone_declaration();
    std::ranges::stable_sort(suspects, std::greater(), &Suspect::score);
    const Suspect& first = suspects.front();
    const auto rivals = std::ranges::count_if(suspects, [&](const Suspect& other) {
      const bool tells_the_same = other.function == first.function;
      return !tells_the_same && other.score * 1.05 > first.score;
    });
    return rivals == 0 ? first : Suspect{};
  }

  // No function mentions it, as with a member's alignment or a global's initial value.
  Suspect lone_declaration() const {
    const auto& edits = histories_.changes().edits;
    const auto declares = [](const changes::Edit& edit) { return !edit.cosmetic && !edit.declares.empty(); };
    if (std::ranges::count_if(edits, declares) != 1) return {};
    return {account_.site, Link::declaration, std::ranges::find_if(edits, declares) - edits.begin(), {}, kUnconnected};
  }

  const Inquiry& inquiry_;
  const Histories& histories_;
  size_t number_;
  const Account& account_;
  std::vector<FunctionId> path_;
};

}  // namespace

Suspect prime_suspect(const Inquiry& inquiry, size_t account, bool change_is_real) {
  if (inquiry.histories.changes().functions.empty()) return {inquiry.accounts[account].site};
  const Lineup lineup(inquiry, account);
  return change_is_real ? lineup.best() : lineup.deepest_edited();
}

NearestEdit nearest_edit(const Inquiry& inquiry, FunctionId function, const NodeFilter& wanted, size_t side) {
  const std::vector<size_t>& edits = inquiry.histories.of(function).edits;
  if (edits.empty()) return {std::nullopt, 1};
  const Inquiry::LineCosts lines = inquiry.line_costs(function, wanted)[side];
  NearestEdit nearest{edits.front(), 0};
  for (const size_t edit : edits) {
    double weighted = 0;
    double total = 0;
    for (const auto& [place, cost] : lines) {
      weighted += cost * closeness(inquiry.histories.changes(), edit, side, place.first, place.second);
      total += cost;
    }
    if (total > 0 && weighted / total > nearest.closeness) nearest = {edit, weighted / total};
  }
  return nearest;
}

}  // namespace whyslow::explain
