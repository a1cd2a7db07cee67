#include "workflows/report/hot_spots.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "flamegraph/call_tree.h"
#include "support/phrases.h"
#include "support/text.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

constexpr size_t kMostSpots = 5;
constexpr double kSmallestSpot = 0.01;

// For each function, how far it is from the user's code. A stripped program's code has a name in brackets, as a marker
// has. It comes after the program's named functions, and before the libraries.
std::vector<size_t> distances_from_user(const Profile& profile, const flamegraph::CallTree& tree) {
  std::set<std::string_view> unnamed;
  for (size_t id = 0; id < profile.frame_count(); ++id) {
    const std::string_view name = profile.function(FrameId(id)),
                           module = profile.text(profile.frame(FrameId(id)).module);
    if (name.starts_with('[') && name == fmt::format("[{}]", fs::path(module).filename().native()))
      unnamed.insert(name);
  }
  std::vector<size_t> distances;
  distances.reserve(tree.functions.size());
  for (const flamegraph::Function& function : tree.functions) {
    const bool is_program = function.origin == flamegraph::Origin::marker && unnamed.contains(function.name);
    distances.push_back(is_program ? 1 : 2 * index(function.origin));
  }
  return distances;
}

std::vector<HotSpot> costliest_functions(const Profile& profile) {
  using namespace flamegraph;
  const CallTree tree({Source{}, Source{&profile}});
  const std::vector<Cost> self = self_costs(tree);
  const std::vector<size_t> distances = distances_from_user(profile, tree);

  // A library's cost counts for the user's function that called it.
  struct Attribution {
    std::uint32_t caller = 0;
    std::uint32_t callee = 0;  // The one that the caller called on the way here, or 0.
  };
  std::vector<Attribution> attributions(tree.nodes.size());
  std::vector<double> costs(tree.functions.size());
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, double> callee_costs;
  for (size_t node = 1; node < tree.nodes.size(); ++node) {
    const auto [parent, function] = tree.nodes[node];
    Attribution& owner = attributions[node] = attributions[parent];
    // A library keeps a cost that no user's code is above.
    if (distances[function] <= distances[owner.caller]) {
      owner = {function};
    } else if (owner.callee == 0) {
      owner.callee = function;
    }
    if (self[node].head == 0) continue;
    costs[owner.caller] += self[node].head;
    if (owner.callee != 0) callee_costs[{owner.caller, owner.callee}] += self[node].head;
  }

  const double total = profile.total();
  std::vector<HotSpot> spots;
  while (spots.size() < kMostSpots) {
    const size_t top = std::ranges::max_element(costs) - costs.begin();
    const double cost = std::exchange(costs[top], 0);
    if (cost == 0 || (!spots.empty() && cost < kSmallestSpot * total)) break;
    const Function& function = tree.functions[top];
    HotSpot& spot = spots.emplace_back(
        HotSpot{std::string(function.name), describe_place(fs::path(function.file).filename().native(), function.line),
                format_value(cost, unit_of(profile.types()[profile.default_type()])), cost / total});
    for (const auto& [call, part] : callee_costs) {
      const auto [caller, callee] = call;
      if (caller == top && part > cost / 2) spot.through = short_name(tree.functions[callee].name);
    }
  }
  return spots;
}

}  // namespace

std::vector<HotSpots> hot_spots(const Run& run, std::size_t case_index) {
  const auto captures = run.captures.find(case_index);
  if (captures == run.captures.end() || !captures->second.base.empty()) return {};
  std::vector<HotSpots> kinds;
  for (const auto& [kind, capture] : captures->second.head) {
    const Profile& profile = capture.profile;
    if (profile.samples().empty()) continue;
    const SampleType& type = profile.types()[profile.default_type()];
    const bool counts_events = kind == ProfileKind::cpu && type.unit != sample_type::cpu.unit;
    const std::array what{"CPU time", "wall time over all threads", "waiting for locks", "allocated memory"};
    HotSpots found{kind, counts_events ? "cost" : what[index(kind)],
                   flamegraph::format_value(profile.total(), flamegraph::unit_of(type)), costliest_functions(profile)};
    if (!found.spots.empty()) kinds.push_back(std::move(found));
  }
  return kinds;
}

std::vector<std::string> describe_locks(const Case& entry) {
  std::vector<LockSummary> locks;
  for (const ProfileSummary& profile : entry.profiles) {
    if (profile.side != kBase) locks.insert(locks.end(), profile.locks.begin(), profile.locks.end());
  }
  std::ranges::stable_sort(locks, std::greater(), &LockSummary::total_wait_ns);
  locks.resize(std::min(locks.size(), kMostSpots));
  std::vector<std::string> sentences;
  sentences.reserve(locks.size());
  for (const LockSummary& lock : locks) {
    sentences.push_back(fmt::format("{} in {} for {} {}; the longest {}", format_duration(lock.total_wait_ns),
                                    count_of(std::ceil(lock.waits), "wait"), lock.type, lock.name,
                                    format_duration(lock.longest_wait_ns)));
  }
  return sentences;
}

}  // namespace whyslow
