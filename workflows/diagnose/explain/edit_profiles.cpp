// What the experiments ask of the profiles.

#include <algorithm>

#include "workflows/diagnose/explain/findings.h"
#include "workflows/diagnose/explain/matched.h"
#include "workflows/diagnose/explain/suspects.h"

namespace whyslow::explain {
namespace {

// The experiment has shown that the cost is real, so its place needs less evidence than a finding of profiles alone.
constexpr double kErrorsToShow = 2;

const CostTable& table_for(const Matched& matched, Quantity quantity) {
  return quantity == Quantity::score ? matched.main_table() : matched.memory_table();
}

// The change as the profiles show it, or 0 where they show none in the direction that was measured.
double profiled_change(const Profiled& profiled, const CostTable& table, Quantity quantity) {
  const double delta = table ? table.change().delta() : 0;
  return delta * (quantity == Quantity::score ? direction_of(profiled.measured) : 1) > 0 ? delta : 0;
}

double most_computation(const CostTable& table, double direction) {
  if (!table) return 0;
  RunCosts costs = table.no_costs();
  table.each({}, [&](size_t side, const CostSample& sample, double) {
    if (sample.activity == Activity::computing) costs.runs[side][sample.run] += sample.cost;
  });
  const Estimate change = estimate_change(costs, table.grain);
  return direction * change.delta() + kErrorsToShow * change.error;
}

std::map<std::string, double> time_by_function(const Observed& observed) {
  const CostTables tables({observed, observed}, {});
  if (!tables.time) return {};
  const CallCosts calls(tables.tree, tables.thread_time ? tables.thread_time : tables.time);
  std::map<std::string, double> times{{"", calls.total()}};
  for (size_t id = 1; id < tables.tree.function_count(); ++id)
    times[tables.tree.function(static_cast<FunctionId>(id)).name] = calls.of(static_cast<FunctionId>(id))[kHead];
  return times;
}

}  // namespace

std::vector<Suspect> suspects(const Profiled& profiled, Quantity quantity) {
  const auto matched = match(profiled);
  const CostTable& table = table_for(*matched, quantity);
  const double change = profiled_change(profiled, table, quantity);
  if (change == 0) return std::vector<Suspect>(profiled.changes.edits.size());
  return weigh_suspects(Breakdown(matched->tables, table, matched->functions, change));
}

EditProfile profile_of_edit(const Profiled& profiled, Quantity quantity, std::optional<size_t> edit, double part,
                            const std::vector<size_t>& other_causes) {
  const auto matched = match(profiled);
  const CostTable& table = table_for(*matched, quantity);
  const double change = profiled_change(profiled, table, quantity);
  const Breakdown breakdown(matched->tables, table, matched->functions, change == 0 ? 1 : change);
  const FunctionId edited = edit ? function_of_edit(breakdown, *edit) : FunctionId::none;
  std::vector<FunctionId> others;
  others.reserve(other_causes.size());
  for (const size_t other : other_causes) others.push_back(function_of_edit(breakdown, other));
  const auto is_below = [&](const Site& site, const std::vector<FunctionId>& functions) {
    const std::vector<FunctionId> path = breakdown.tree().path_to(site.heaviest);
    return std::ranges::find_first_of(path, functions) != path.end();
  };
  const auto shows_it = [&](const Place& place) {
    return change != 0 && place.change.delta() / change >= kMost * part &&
           std::abs(place.change.delta()) > kErrorsToShow * place.change.error;
  };

  // The cost lies below the edited function, or else wherever the other causes leave it.
  Place place(breakdown, edited, [&](const Site& site) { return is_below(site, {edited}) && !is_below(site, others); });
  if (!shows_it(place)) place = Place(breakdown, edited, [&](const Site& site) { return is_below(site, {edited}); });
  if (!shows_it(place)) place = Place(breakdown, edited, [&](const Site& site) { return !is_below(site, others); });
  if (!shows_it(place)) place = Place(breakdown, edited, [](const Site&) { return false; });
  if (edited == FunctionId::none) place.function = place.heaviest.function;

  EditProfile profile{describe_place(breakdown, place, usage_of(profiled.measured))};
  profile.most_computation = most_computation(matched->tables.cpu, direction_of(profiled.measured));
  if (place.function == FunctionId::none) profile.finding.function.clear();
  NodeId costly = place.heaviest.heaviest;
  if (costly == NodeId::root) {
    costly = std::ranges::max(breakdown.sites, {}, [&](const Site& site) {
               return larger_of(breakdown.calls.own(site.function));
             }).heaviest;
  }
  for (NodeId at = costly; at != NodeId::root; at = breakdown.tree().node(at).parent) {
    const Function& function = breakdown.tree().function(breakdown.tree().node(at).function);
    profile.stack.push_back({function.name, function.files.empty() ? "" : function.files.front(), function.module});
  }
  return profile;
}

std::string work_left_out(const Profiled& profiled, const Profiled& variant) {
  constexpr double kLeastPart = 0.1;  // Of the faster side. A short profile may miss a smaller function by chance.
  constexpr double kLeastKept = 0.25;
  auto base = time_by_function(observed_on(profiled, kBase));
  auto head = time_by_function(observed_on(profiled, kHead));
  auto tried = time_by_function(observed_on(variant, kHead));
  if (tried.empty()) return "";
  std::map<double, std::string> left_out;  // The cheapest is the innermost.
  for (const auto& [name, time] : base) {
    const double shared = std::min(time, head[name]);
    if (shared > kLeastPart * std::min(base[""], head[""]) && tried[name] < kLeastKept * shared)
      left_out[shared] = name;
  }
  if (left_out.empty()) return "";
  return left_out.begin()->second.empty() ? "the benchmark" : left_out.begin()->second;
}

}  // namespace whyslow::explain
