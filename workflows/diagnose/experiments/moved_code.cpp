#include "workflows/diagnose/experiments/moved_code.h"

#include <algorithm>

#include "support/interrupt.h"
#include "support/progress.h"
#include "workflows/build/changes/profiled_code.h"

namespace whyslow::diagnose {
namespace {

struct SampledCode {
  std::set<std::string> binaries;
  std::map<std::string, double> shares;  // Of the CPU time, by the function whose instructions ran.
};

SampledCode sample_code(Runner& runner) {
  const harness::ProfiledRun run = runner.profile({.kinds = {ProfileKind::cpu}});
  if (!run.outcome.ok() || !run.captures.contains(ProfileKind::cpu)) return {};
  const Profile& profile = run.captures.at(ProfileKind::cpu).profile;
  if (profile.samples().empty()) return {};
  SampledCode code{changes::profiled_code({&profile}, runner.side().root).binaries};
  const double total = profile.total();
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    StackId stack = profile.samples()[at].stack;
    while (stack != StackId::root && profile.frame(profile.node(stack).frame).inlined)
      stack = profile.node(stack).parent;
    if (stack == StackId::root) continue;
    code.shares[std::string(profile.function(profile.node(stack).frame))] +=
        profile.value(at, profile.default_type()) / total;
  }
  return code;
}

// Their shares of the slower side's CPU time.
std::map<std::string, double> moved_functions(Runner& faster, Runner& slower) try {
  auto [binaries, shares] = sample_code(slower);
  if (binaries.empty()) return {};
  std::set<std::string> names;
  for (const auto& [name, share] : shares) names.insert(name);
  changes::Programs before(sample_code(faster).binaries, names);
  changes::Programs after(binaries, names);
  std::erase_if(shares, [&](const auto& function) {
    return shift_of_same_code(before.pieces_of({function.first}), after.pieces_of({function.first})).value_or(0) == 0;
  });
  return shares;
} catch (const Failure&) {
  return {};  // The verdict must not be lost for it.
} catch (const Interrupted&) {
  return {};
}

}  // namespace

std::optional<std::uint64_t> shift_of_same_code(const std::vector<changes::CodePiece>& before,
                                                const std::vector<changes::CodePiece>& code) {
  constexpr std::uint64_t kPage = 4096;  // Code is loaded at a random page, so only its place within one matters.
  const changes::CodeChange change = changes::compare_code(before, code, {});
  if (change != changes::CodeChange::identical && change != changes::CodeChange::moved) return std::nullopt;
  return (before[0].symbol->address - code[0].symbol->address) % kPage;
}

MovedCode find_moved_code(const Measurement& measurement) {
  MovedCode found;
  std::map<std::pair<std::size_t, std::size_t>, std::map<std::string, double>> by_process;
  for (std::size_t at = 0; at < measurement.cases.size() && interrupting_signal() == 0; ++at) {
    const Case& entry = measurement.cases[at];
    const CaseSource& source = measurement.sources[at];
    if (entry.secondary || !has_changed(entry) || entry.scoring == Scoring::instructions) continue;
    const auto [low, high] = std::minmax(entry.base->median, entry.head->median);
    if (!(low > 0 && high < kMostLayoutFactor * low)) continue;
    const auto [known, is_new] = by_process.try_emplace({source.workload, source.head_side});
    if (is_new) {
      progress::stage("looking for moved code in " + case_title(entry));
      known->second = entry.verdict == Verdict::regressed ? moved_functions(*source.base, *source.head)
                                                          : moved_functions(*source.head, *source.base);
    }
    double share = 0;
    for (const auto& [name, part] : known->second) share += part;
    if (share * (1 - 1 / kMostLayoutFactor) <= (1 - low / high) / 2) continue;
    found[at] =
        std::ranges::max_element(known->second, {}, [](const auto& function) { return function.second; })->first;
  }
  return found;
}

}  // namespace whyslow::diagnose
