#include "workflows/diagnose/explain/places.h"

#include <algorithm>
#include <set>

#include "workflows/measure/stats/verdict.h"

namespace whyslow::explain {
namespace {

// Of the change. Smaller places would bury the answer, and are left in `unexplained`.
constexpr double kWorthReporting = 0.1;
constexpr size_t kMostPlaces = 12;

// The costs that each key stands for, where they are large enough to hold a change worth reporting.
template <typename KeyOf>
std::vector<FunctionId> large_enough(const Breakdown& breakdown, KeyOf key_of) {
  std::vector<BothSides<double>> costs(breakdown.tree().function_count());
  breakdown.table.each({}, [&](size_t side, const CostSample& sample, double cost) {
    costs[index(key_of(breakdown.sites[breakdown.site_of_node[index(sample.node)]]))][side] += cost;
  });
  std::vector<FunctionId> keys;
  for (size_t key = 0; key < costs.size(); ++key) {
    const double cost = larger_of(costs[key]);
    if (cost > 0 && cost >= kWorthReporting * std::abs(breakdown.change)) keys.push_back(static_cast<FunctionId>(key));
  }
  return keys;
}

}  // namespace

Place::Place(const Breakdown& breakdown, FunctionId named, const std::function<bool(const Site&)>& wanted)
    : function(named) {
  std::ranges::transform(breakdown.sites, std::back_inserter(covers), wanted);
  change = breakdown.table.change(nodes(breakdown));
  for (size_t site = 0; site < covers.size(); ++site) {
    if (covers[site] && (breakdown.sites[site].delta - heaviest.delta) * change.delta() > 0)
      heaviest = breakdown.sites[site];
  }
}

std::vector<Place> changed_places(const Breakdown& breakdown) {
  const auto owner_of = [](const Site& site) {
    return site.changed_caller == FunctionId::none ? site.function : site.changed_caller;
  };
  const auto function_below_owner = [&](const Site& site) {
    // What a new function gained, its caller may have lost.
    const bool is_helper = breakdown.functions.of(site.function).one_sided();
    return site.changed_caller == FunctionId::none || is_helper ? site.changed_caller : site.function;
  };
  const std::vector<FunctionId> owners = large_enough(breakdown, owner_of);
  const std::vector<FunctionId> callees = large_enough(breakdown, function_below_owner);
  const double error_rate =
      stats::kErrorBudget / static_cast<double>(std::max<size_t>(owners.size() + callees.size(), 1));

  std::vector<Place> places;
  const auto add_if_changed = [&](FunctionId function, const std::function<bool(const Site&)>& wanted) {
    double delta = 0;
    for (const Site& site : breakdown.sites) delta += wanted(site) ? site.delta : 0;
    if (std::abs(delta) < kWorthReporting * std::abs(breakdown.change)) return;
    Place place(breakdown, function, wanted);
    place.margin = place.change.margin(error_rate);
    if (std::abs(delta) > place.margin) places.push_back(std::move(place));
  };
  for (const FunctionId owner : owners)
    add_if_changed(owner, [&](const Site& site) { return owner_of(site) == owner; });
  // The noise of a large steady callee can hide a change beside it, which is then tried alone.
  std::set<FunctionId> told;
  for (const Place& place : places) told.insert(place.function);
  for (const FunctionId callee : callees) {
    const auto is_untold = [&](const Site& site) {
      return function_below_owner(site) == callee && !told.contains(site.changed_caller);
    };
    if (callee != FunctionId::none) add_if_changed(callee, is_untold);
  }
  std::ranges::stable_sort(places, std::greater(), [](const Place& place) { return std::abs(place.change.delta()); });
  places.erase(places.begin() + std::min(places.size(), kMostPlaces), places.end());
  std::stable_partition(places.begin(), places.end(),
                        [&](const Place& place) { return place.change.delta() * breakdown.change > 0; });
  return places;
}

}  // namespace whyslow::explain
