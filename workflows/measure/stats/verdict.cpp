#include "workflows/measure/stats/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/effect.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

// Scores are compared as logarithms, in which a ratio is a shift. A metric that reaches zero has none, and is compared
// in multiples of its usual size.
class Scale {
 public:
  explicit Scale(const Case& compared) : better_(compared.better) {
    double largest = 0;
    for (const auto* side : {&*compared.base, &*compared.head}) {
      for (const double value : side->samples) {
        logarithmic_ = logarithmic_ && value > 0;
        largest = std::max(largest, std::abs(value));
      }
    }
    unit_ = compared.base->median != 0 ? std::abs(compared.base->median) : largest > 0 ? largest : 1;
  }

  double of(double value) const { return logarithmic_ ? std::log(value) : value / unit_; }
  std::vector<double> of(std::vector<double> values) const {
    for (double& value : values) value = of(value);
    return values;
  }
  std::optional<double> boundary_of(const SideScores& side) const {
    const auto boundary = mode_boundary(side.samples);
    return boundary ? std::optional(of(*boundary)) : std::nullopt;
  }
  double improvement(double shift) const {
    constexpr double kLargestShift = 50;  // Two values a side can give a bound whose power overflows.
    const double change = logarithmic_ ? std::expm1(std::min(shift, kLargestShift)) : shift;
    return better_ == Better::higher ? change : 0 - change;
  }

 private:
  Better better_;
  bool logarithmic_ = true;
  double unit_ = 1;
};

void add_mode(SideScores& side, const std::vector<int>& members) {
  constexpr double kOutlierDeviations = 3.5;  // Iglewicz and Hoaglin's limit for the modified z-score.
  constexpr double kLeastOutlier = 0.01;
  constexpr std::size_t kFewestForOutliers = 5;
  std::vector<double> values(members.size());
  std::ranges::transform(members, values.begin(), [&](int member) { return side.samples[member]; });
  const double centre = median(values);
  side.modes.push_back({centre, static_cast<double>(values.size()) / side.samples.size()});
  if (values.size() < kFewestForOutliers) return;
  const double limit = std::max(kOutlierDeviations * robust_deviation(values), kLeastOutlier * std::abs(centre));
  for (const int member : members) {
    if (std::abs(side.samples[member] - centre) > limit) side.outliers.push_back(member);
  }
}

std::optional<Effect> effect_of(Case& compared, const Scale& scale, const Criteria& criteria) {
  const SideScores& base = *compared.base;
  const SideScores& head = *compared.head;
  const TwoSamples samples{scale.of(base.samples), scale.of(head.samples)};
  const std::size_t fewest = std::min(base.samples.size(), head.samples.size());
  if (fewest < 2) {
    compared.notes.emplace_back("One value on a side gives no interval: the change may be noise.");
    return std::nullopt;
  }
  const bool paired = !base.order.empty() && !head.order.empty() && base.samples.size() == head.samples.size();
  const Pairing pairing = !paired ? Pairing::none : compared.together ? Pairing::together : Pairing::in_turn;
  const auto effect =
      estimate_effect(samples, {scale.boundary_of(base), scale.boundary_of(head)}, pairing, criteria.error_rate);
  if (effect || !criteria.final_samples) return effect;

  // Two or three processes can easily all land in one mode, and then agree closely with each other.
  const bool may_hide_modes = fewest < 4;
  compared.notes.push_back(fmt::format("With only {} values on a side, the interval assumes normal noise{}.", fewest,
                                       may_hide_modes ? " of at least 10%" : ""));
  return Effect{normal_shift(samples, criteria.error_rate, may_hide_modes ? 0.1 : 0.005)};
}

std::string mode_note(ModeChange change) {
  switch (change) {
    case ModeChange::mix_unproven:
      return "The scores fall into two modes, and there is no evidence that their mix changed.";
    case ModeChange::mix_changed:
      return "The scores fall into the same two modes, in another mix; the change is that of the mean.";
    case ModeChange::moved:
      return "The scores fall into two modes, and the modes moved.";
    case ModeChange::none:
      break;
  }
  return {};
}

Verdict verdict_of(double improvement, const std::array<double, 2>& interval, double threshold) {
  if (interval[0] >= -threshold && interval[1] <= threshold) return Verdict::unchanged;
  if (interval[1] < 0 && improvement < -threshold) return Verdict::regressed;
  if (interval[0] > 0 && improvement > threshold) return Verdict::improved;
  return Verdict::inconclusive;
}

void judge_scores(Case& compared, const Criteria& criteria) {
  const Scale scale(compared);
  const bool within_process = compared.base->within_process || compared.head->within_process;
  const auto effect = effect_of(compared, scale, criteria);
  if (!effect) {
    compared.improvement = scale.improvement(scale.of(compared.head->median) - scale.of(compared.base->median));
    return;
  }
  std::array interval{scale.improvement(effect->shift.low), scale.improvement(effect->shift.high)};
  std::ranges::sort(interval);
  compared.improvement = scale.improvement(effect->shift.estimate);
  compared.interval = interval;
  compared.verdict = verdict_of(*compared.improvement, interval, criteria.threshold);
  compared.trips_gate = interval[1] < -criteria.threshold && !within_process && !compared.direction_assumed;
  if (effect->modes != ModeChange::none) compared.notes.push_back(mode_note(effect->modes));
  if (within_process) {
    compared.notes.emplace_back(
        "These are repetitions inside one process. They say nothing of the luck between processes, and never trip the "
        "gate.");
  }
}

bool has_samples(const std::optional<SideScores>& side) {
  return side && side->status == Status::ok && !side->samples.empty();
}

}  // namespace

void summarize(SideScores& side) {
  side.modes.clear();
  side.outliers.clear();
  if (side.samples.empty()) return;
  side.median = median(side.samples);
  side.spread = side.median == 0 ? 0 : robust_deviation(side.samples) / std::abs(side.median);
  const auto boundary = mode_boundary(side.samples);
  std::vector<int> lower, upper;
  for (int i = 0; i < std::ssize(side.samples); ++i)
    (boundary && side.samples[i] > *boundary ? upper : lower).push_back(i);
  add_mode(side, lower);
  if (!upper.empty()) add_mode(side, upper);
  std::ranges::sort(side.outliers);
}

void judge(Case& compared, const Criteria& criteria) {
  if (compared.base) summarize(*compared.base);
  if (compared.head) summarize(*compared.head);
  withdraw_verdict(compared);
  if (has_failed(compared)) compared.verdict = Verdict::failed;
  compared.trips_gate = has_samples(compared.base) && has_failed(compared);
  if (has_samples(compared.base) && has_samples(compared.head)) judge_scores(compared, criteria);
}

Case judge(std::span<const double> base, std::span<const double> head, Better better, const Criteria& criteria) {
  Case compared{.better = better,
                .base = SideScores{.samples = {base.begin(), base.end()}},
                .head = SideScores{.samples = {head.begin(), head.end()}}};
  judge(compared, criteria);
  return compared;
}

void withdraw_verdict(Case& compared) {
  compared.improvement.reset();
  compared.interval.reset();
  compared.verdict = Verdict::inconclusive;
  compared.trips_gate = false;
}

}  // namespace whyslow::stats
