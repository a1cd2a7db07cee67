#include "workflows/diagnose/growth/growth.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "support/lists.h"
#include "support/text.h"
#include "workflows/diagnose/explain/plain_name.h"
#include "workflows/diagnose/growth/function_costs.h"
#include "workflows/diagnose/growth/power_law.h"

namespace whyslow::growth {
namespace {

constexpr std::size_t kFewestSizes = 3;  // Two points fit any power.
constexpr std::size_t kMostFunctions = 4;
constexpr double kHotShare = 0.1;
constexpr double kFewestSamples = 8;         // For one point; fewer leave it uncertain by more than a third.
constexpr double kLeastChange = 0.4;         // Of an exponent. Caches and logarithms shift it by less.
constexpr double kMostExponentError = 0.15;  // Half the distance at which an exponent gets another name.
constexpr double kErrorsToDiffer = 2.6;      // Standard errors, for 99%.
constexpr double kLeastLogLinear = 1.05;     // The exponent that n log n shows at a size of 500 million.
constexpr double kFasterThanLinear = 1.7;
constexpr double kPoorFit = 0.15;

// Cases that differ in one parameter only: their indices by its value.
struct Series {
  std::string parameter;
  std::map<double, std::size_t> cases;
};

std::vector<Series> find_series(const std::vector<Case>& cases) {
  using Key =
      std::tuple<std::string, std::map<std::string, std::string>, std::string, std::optional<std::string>, std::string>;
  std::map<Key, std::size_t> places;
  std::vector<Series> all;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const Case& entry = cases[at];
    if (entry.metric != "time" || (entry.unit != "ns/op" && entry.unit != "ops/s")) continue;
    for (const auto& [parameter, text] : entry.params) {
      const double size = parse_number<double>(trim(text)).value_or(0);
      if (!std::isfinite(size) || size <= 0) continue;
      auto others = entry.params;
      others[parameter].clear();
      const auto [place, is_new] = places.try_emplace(
          {entry.name, others, parameter, entry.phase, entry.head ? entry.head->commit : ""}, all.size());
      if (is_new) all.push_back({parameter});
      all[place->second].cases.emplace(size, at);
    }
  }
  std::erase_if(all, [](const Series& series) { return series.cases.size() < kFewestSizes; });
  return all;
}

// No fit tells n log n from a line that caches bend a little.
std::string describe_order(const PowerLaw& law) {
  const std::string order = order_of(law.fit.exponent);
  return order == order_of(1) && law.fit.exponent > kLeastLogLinear ? order + " or n log n" : order;
}

class SeriesFitter {
 public:
  SeriesFitter(const Run& run, const Series& series) : run_(run), series_(series) {
    // The first size that a side did not manage is what the user wants to know about.
    next_size_ = 2 * series.cases.rbegin()->first;
    for (const auto& [size, at] : series.cases) {
      const auto& head = run.result.cases[at].head;
      if (head && (head->status == Status::timeout || head->status == Status::skipped))
        next_size_ = std::min(next_size_, size);
    }
  }

  std::vector<Growth> fit() {
    Case whole = run_.result.cases[series_.cases.begin()->second];
    whole.params.erase(series_.parameter);
    if (whole.phase && !is_hot_phase()) return {};
    const auto time = [&](const SideScores& side) { return time_per_operation(side.median, whole.unit).value_or(0); };
    const auto peak_memory = [](const SideScores& side) {
      const auto peak = side.usage.find("peak_memory");
      return peak == side.usage.end() ? 0 : peak->second;
    };
    add(case_title(whole), whole.phase ? Subject::phase : Subject::time, fit_scores(time, kFewestSizes + 1));
    if (whole.phase) return std::move(found_);
    add_functions(ProfileKind::cpu);
    add("peak memory", Subject::memory, fit_scores(peak_memory, kFewestSizes));
    add_functions(ProfileKind::alloc);
    return std::move(found_);
  }

 private:
  using Laws = std::array<PowerLaw, 2>;
  using BothPoints = std::array<Points, 2>;
  enum class Subject { time, phase, memory };

  const SideScores* finished(std::size_t at, std::size_t side) const {
    const auto& scores = side == 0 ? run_.result.cases[at].base : run_.result.cases[at].head;
    return scores && scores->status == Status::ok ? &*scores : nullptr;
  }

  // "at fix: ", where there are several.
  std::string which_head() const {
    const std::vector<SideDescription>& sides = run_.result.sides;
    const auto& head = run_.result.cases[series_.cases.begin()->second].head;
    if (sides.size() < 3 || !head) return "";
    const auto side = std::ranges::find(sides.begin() + 1, sides.end(), head->commit, &SideDescription::commit);
    return side == sides.end() ? "" : "at " + side->revision + ": ";
  }

  // A short phase is easily disturbed by a long one before it, which leaves the caches cold.
  bool is_hot_phase() const {
    const std::vector<Case>& cases = run_.result.cases;
    for (auto size = series_.cases.rbegin(); size != series_.cases.rend(); ++size) {
      const Case& phase = cases[size->second];
      const SideScores* part = finished(size->second, 1);
      if (part == nullptr) continue;
      return std::ranges::any_of(cases, [&](const Case& entry) {
        return !entry.phase && entry.name == phase.name && entry.params == phase.params && entry.unit == phase.unit &&
               entry.head && part->median > kHotShare * entry.head->median;
      });
    }
    return false;
  }

  template <typename Cost>
  Laws fit_scores(Cost cost_of, std::size_t fewest_for_fixed_cost) const {
    BothPoints points;
    for (const std::size_t side : {0, 1}) {
      for (const auto& [size, at] : series_.cases) {
        const SideScores* scores = finished(at, side);
        if (scores != nullptr && cost_of(*scores) > 0) points[side].push_back({size, cost_of(*scores)});
      }
    }
    return fit_both(points, fewest_for_fixed_cost);
  }

  // Over the same sizes where there are enough of them, since a curve's slope depends on where it is taken.
  static Laws fit_both(BothPoints points, std::size_t fewest_for_fixed_cost = SIZE_MAX) {
    BothPoints shared = points;
    for (const std::size_t side : {0, 1}) {
      std::erase_if(shared[side], [&](const auto& point) {
        return std::ranges::none_of(points[1 - side], [&](const auto& other) { return other[0] == point[0]; });
      });
    }
    points = shared[0].size() >= kFewestSizes ? shared : BothPoints{Points(), points[1]};
    const auto fit = [&](const Points& some) {
      return some.size() >= fewest_for_fixed_cost ? fit_with_fixed_cost(some) : fit_power_law(some);
    };
    return {fit(points[0]), fit(points[1])};
  }

  void add_functions(ProfileKind kind) {
    std::array<std::map<double, FunctionCosts>, 2> costs;
    std::vector<std::string> names;
    for (const auto& [size, at] : series_.cases) {
      const auto captures = run_.captures.find(at);
      for (const std::size_t side : {0, 1}) {
        if (captures == run_.captures.end() || finished(at, side) == nullptr) continue;
        costs[side][size] =
            function_costs(run_.result.cases[at], captures->second.of(kSides[side]), kSides[side], kind);
      }
      // The culprit's cost may all be in its callees.
      const std::vector<Finding>& findings = run_.result.cases[at].explanation.findings;
      if (kind == ProfileKind::cpu && !findings.empty() && !findings[0].function.empty())
        names = {explain::plain_name(findings[0].function)};
    }
    for (const std::size_t side : {1, 0}) {
      if (!costs[side].empty()) add_hot_names(costs[side].rbegin()->second, names);
    }
    for (const std::string& name : names) {
      Laws laws = fit_both({points_of(costs[0], name), points_of(costs[1], name)});
      for (const std::size_t side : {0, 1}) laws[side].exponent_error = exponent_error(laws[side], costs[side]);
      if (laws[1].exponent_error > kMostExponentError) continue;
      add(kind == ProfileKind::cpu ? name : "what " + name + " allocates",
          kind == ProfileKind::cpu ? Subject::time : Subject::memory, laws);
    }
  }

  // The logarithm of a count of n samples has a variance of 1/n. The two ends decide the slope.
  static double exponent_error(const PowerLaw& law, const std::map<double, FunctionCosts>& by_size) {
    if (!law.is_known()) return 0;
    const auto [smallest, least_cost] = law.fit.points.front();
    const auto [largest, most_cost] = law.fit.points.back();
    return std::sqrt(by_size.at(smallest).resolution / least_cost + by_size.at(largest).resolution / most_cost) /
           std::log(largest / smallest);
  }

  static void add_hot_names(const FunctionCosts& costs, std::vector<std::string>& names) {
    std::multimap<double, std::string_view, std::greater<>> hot;
    for (const auto& [name, cost] : costs.functions) {
      if (cost.own > kHotShare * costs.whole) hot.emplace(cost.own, name);
    }
    for (const auto& [cost, name] : hot) {
      if (names.size() < kMostFunctions) add_once(names, name);
    }
  }

  static Points points_of(const std::map<double, FunctionCosts>& by_size, const std::string& name) {
    Points points;
    for (const auto& [size, costs] : by_size) {
      const auto found = costs.functions.find(name);
      if (found != costs.functions.end() && found->second.total > kFewestSamples * costs.resolution) {
        points.push_back({size, found->second.total});
      }
    }
    return points;
  }

  void add(const std::string& subject, Subject kind, const Laws& laws) {
    const bool in_bytes = kind == Subject::memory;
    const auto& [base, head] = laws;
    if (head.fit.points.size() < kFewestSizes) return;
    const std::string order = describe_order(head);
    const double least_change =
        std::max(kLeastChange, kErrorsToDiffer * std::hypot(base.exponent_error, head.exponent_error));
    const bool is_new_order = base.is_known() && std::abs(head.fit.exponent - base.fit.exponent) >= least_change &&
                              order_of(base.fit.exponent) != order_of(head.fit.exponent);
    if (kind != Subject::time && !is_new_order && head.fit.exponent < kFasterThanLinear) return;

    std::string sentence = fmt::format("{} is {} in {}", subject, order, series_.parameter);
    if (is_new_order) {
      sentence = fmt::format("{} was {} and is now {} in {}", subject, describe_order(base), order, series_.parameter);
    } else if (base.is_known() && base.exponent_error <= kMostExponentError) {
      sentence += describe_order(base) == order ? " on both sides" : ", much as in the base";
    } else if (run_.result.cases[series_.cases.begin()->second].base) {
      sentence += " (the base has too little of it to tell)";
    }
    const auto expected = [&](const PowerLaw& law) {
      return (in_bytes ? format_bytes : format_duration)(law.at(next_size_));
    };
    sentence += fmt::format("; {} expected at {}", expected(head), next_size_);
    if (is_new_order) sentence += ", against " + expected(base);
    if (head.misfit() > kPoorFit || (base.is_known() && base.misfit() > kPoorFit)) sentence += " (a poor fit)";
    found_.push_back(
        {series_.parameter, subject, in_bytes ? "bytes" : "ns/op", base.fit, head.fit, which_head() + sentence});
  }

  const Run& run_;
  const Series& series_;
  double next_size_;
  std::vector<Growth> found_;
};

}  // namespace

std::vector<Growth> fit_growth(const Run& run) {
  std::vector<Growth> all;
  for (const Series& series : find_series(run.result.cases)) {
    std::ranges::move(SeriesFitter(run, series).fit(), std::back_inserter(all));
  }
  return all;
}

}  // namespace whyslow::growth
