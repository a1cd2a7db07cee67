#include <algorithm>

#include "collectors/symbols/names.h"
#include "support/lists.h"
#include "support/text.h"
#include "workflows/build/changes/function_list.h"
#include "workflows/build/changes/programs.h"

namespace whyslow::changes {
namespace {

// Finding a function's code may mean reading a compilation unit that no profile needed.
constexpr std::size_t kMostUnprofiledCompared = 200;

bool is_same(CodeChange code) { return code == CodeChange::identical || code == CodeChange::moved; }

// "GNU C17 12.2.0 -O2 -g" gives the compiler and each flag that can change the code.
std::set<std::string> flags_of(const CodePiece& piece) {
  const std::string producer = piece.binary->producer_at(piece.symbol->address);
  if (producer.empty()) return {};
  const std::size_t options = std::min(producer.find(" -"), producer.size());
  std::set<std::string> flags{producer.substr(0, options)};
  for (const std::string_view flag : split(std::string_view(producer).substr(options))) {
    const bool is_harmless = flag.starts_with("-g") || flag.starts_with("-W") || flag.starts_with("-frandom-seed");
    // Macro definitions and paths may come from the environment.
    if (!is_harmless && flag.starts_with('-') && !flag.starts_with("-D") && !contains(flag, "/")) flags.emplace(flag);
  }
  return flags;
}

void note_flags(std::vector<FlagChange>& changes, const CodePiece& base, const CodePiece& head,
                const std::string& file) {
  const std::set<std::string> before = flags_of(base);
  const std::set<std::string> after = flags_of(head);
  if (before.empty() || after.empty() || before == after) return;
  FlagChange change;
  std::ranges::set_difference(before, after, std::back_inserter(change.removed));
  std::ranges::set_difference(after, before, std::back_inserter(change.added));
  auto known = std::ranges::find_if(
      changes, [&](const FlagChange& other) { return other.removed == change.removed && other.added == change.added; });
  if (known == changes.end()) known = changes.insert(known, std::move(change));
  add_once(known->files, file);
}

}  // namespace

void compare_programs(std::vector<ListedFunction>& functions, const BothSides<ProfiledCode>& profiled,
                      Changes& changes) {
  std::set<std::string> names;
  Renames renames;
  for (const ListedFunction& listed : functions) {
    const Function& function = listed.function;
    if (!function.base || !function.head) continue;
    names.insert({function.base->name, function.head->name});
    names.insert(listed.hosts.begin(), listed.hosts.end());
    renames.emplace(symbols::without_template_arguments(function.base->name),
                    symbols::without_template_arguments(function.head->name));
  }
  Programs base(profiled[kBase].binaries, names);
  Programs head(profiled[kHead].binaries, names);

  std::map<std::string, CodeChange> by_name;
  std::vector<ListedFunction*> inlined_only;
  std::size_t unprofiled = 0;
  for (ListedFunction& listed : functions) {
    Function& function = listed.function;
    if (!function.base || !function.head || (!listed.is_profiled && ++unprofiled > kMostUnprofiledCompared)) continue;
    // Without an outline, the two sides' profiles may have met different overloads, so all of them are compared.
    const auto before = base.pieces_of(listed.is_outlined ? *function.base : Definition{function.base->name});
    const auto after = head.pieces_of(listed.is_outlined ? *function.head : Definition{function.head->name});
    function.code = compare_code(before, after, renames);
    if (before.empty() && after.empty()) inlined_only.push_back(&listed);
    if (before.empty() || after.empty()) continue;
    if (listed.is_profiled) note_flags(changes.flags, before[0], after[0], function.head->file);
    for (const std::string& name : {function.base->name, function.head->name}) {
      if (CodeChange& known = by_name.try_emplace(name, function.code).first->second; is_same(known))
        known = function.code;
    }
  }

  const auto is_unchanged = [&](const std::string& host) {
    const auto [known, is_new] = by_name.try_emplace(host);
    if (is_new) known->second = compare_code(base.pieces_of({host}), head.pieces_of({host}), renames);
    return is_same(known->second);
  };
  for (ListedFunction* listed : inlined_only) {
    if (!listed->hosts.empty() && std::ranges::all_of(listed->hosts, is_unchanged))
      listed->function.code = CodeChange::identical;
  }
}

}  // namespace whyslow::changes
