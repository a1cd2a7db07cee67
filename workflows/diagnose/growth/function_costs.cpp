#include "workflows/diagnose/growth/function_costs.h"

#include <algorithm>
#include <numeric>

#include "collectors/profile/ownership.h"
#include "workflows/diagnose/explain/plain_name.h"

namespace whyslow::growth {
namespace {

double operations_in(const Case& entry, Side side, ProfileKind kind) {
  for (const ProfileSummary& summary : entry.profiles) {
    if (summary.kind != kind || summary.side != side || summary.operations.empty()) continue;
    return std::reduce(summary.operations.begin(), summary.operations.end()) / summary.operations.size();
  }
  return 0;
}

bool is_running(const Profile& wall, std::size_t sample) {
  return wall.label(wall.samples()[sample].labels, label::state) == "running";
}

// Of the time that a wall profile shows as running, the part in which the threads had a processor.
double share_on_processor(const Profile& wall, const Captures& captures) {
  const auto cpu = captures.find(ProfileKind::cpu);
  const auto cpu_type = cpu == captures.end() ? std::nullopt : cpu->second.profile.find_type(sample_type::cpu.name);
  const auto wall_type = wall.find_type(sample_type::wall.name);
  if (!cpu_type || !wall_type) return 1;
  double runnable = 0;
  for (std::size_t at = 0; at < wall.samples().size(); ++at)
    runnable += is_running(wall, at) ? wall.value(at, *wall_type) : 0;
  const double ran = cpu->second.profile.total(*cpu_type);
  return ran > 0 && ran < runnable ? ran / runnable : 1;
}

}  // namespace

FunctionCosts function_costs(const Case& entry, const Captures& captures, Side side, ProfileKind kind) {
  const auto wall = captures.find(ProfileKind::wall);
  const bool has_elapsed = kind == ProfileKind::cpu && wall != captures.end() &&
                           wall->second.quality.unavailable.empty() &&
                           wall->second.profile.find_type(sample_type::elapsed.name);
  const auto capture = has_elapsed ? wall : captures.find(kind);
  if (capture == captures.end()) return {};
  const Profile& profile = capture->second.profile;
  const auto type = profile.find_type((has_elapsed                ? sample_type::elapsed
                                       : kind == ProfileKind::cpu ? sample_type::cpu
                                                                  : sample_type::alloc_bytes)
                                          .name);
  const double operations = operations_in(entry, side, capture->first);
  if (!type || operations <= 0) return {};

  FunctionCosts costs;
  const double on_processor = has_elapsed ? share_on_processor(profile, captures) : 1;
  const std::vector<bool> is_user = user_frames(profile);
  std::vector<FunctionCosts::Cost*> of_frame(is_user.size());
  for (std::size_t id = 0; id < is_user.size(); ++id) {
    if (is_user[id]) of_frame[id] = &costs.functions[explain::plain_name(profile.function(FrameId(id)))];
  }
  std::vector<const FunctionCosts::Cost*> counted;
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    const double value = profile.value(at, *type) / operations * (is_running(profile, at) ? on_processor : 1);
    costs.whole += value;
    counted.clear();
    for (StackId stack = profile.samples()[at].stack; stack != StackId::root; stack = profile.node(stack).parent) {
      FunctionCosts::Cost* cost = of_frame[index(profile.node(stack).frame)];
      if (cost == nullptr || std::ranges::count(counted, cost) > 0) continue;
      if (counted.empty()) cost->own += value;
      cost->total += value;
      counted.push_back(cost);
    }
  }
  costs.resolution = costs.whole / std::max<double>(capture->second.quality.samples, 1);
  return costs;
}

}  // namespace whyslow::growth
