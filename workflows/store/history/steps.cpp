#include "workflows/store/history/steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "workflows/measure/stats/summary.h"
#include "workflows/store/history/mode_flips.h"

// Binary segmentation over windows of every scale proposes cuts generously. Each must then pass four tests against the
// two levels around it, and the weakest that fails is dropped until none does.
namespace whyslow::history {
namespace {

constexpr std::size_t kShortestLevel = 3;
constexpr double kSeriesErrorRate = 0.002;  // Spread over all the places where a step could be.
constexpr double kModeErrorRate = 0.02;
constexpr double kLeastNoise = 1e-4;

double log_choose(double n, double k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

// Fisher's exact test: the chance that `drawn` of `all` points hold at least `hits` of the `marked` ones.
double chance_of_hits(double all, double marked, double drawn, std::size_t hits) {
  double chance = 0;
  for (std::size_t count = hits; count <= std::min(marked, drawn); ++count) {
    chance += std::exp(log_choose(marked, count) + log_choose(all - marked, drawn - count) - log_choose(all, drawn));
  }
  return chance;
}

class StepFinder {
 public:
  StepFinder(std::span<const double> scores, double threshold) : scores_(scores), least_shift_(std::log1p(threshold)) {
    // A ratio is a shift of logarithms. A metric that reaches zero has none, and is taken in parts of its largest size.
    const auto [low, high] = std::ranges::minmax(scores);
    const double size = std::max({-low, high, 1e-300});
    for (const double score : scores) values_.push_back(low > 0 ? std::log(score) : score / size);
    clip_outliers();
  }

  std::vector<Step> find() {
    cuts_ = {0, values_.size()};
    propose_cuts();
    drop_weak_cuts();
    std::vector<Step> steps;
    for (std::size_t number = 1; number + 1 < cuts_.size(); ++number) steps.push_back(locate(number));
    if (const auto jump = latest_jump()) steps.push_back(*jump);
    return steps;
  }

 private:
  struct Evidence {
    double strength = 0;
    bool holds = false;
  };

  // To within three deviations of the median of five, which follows a step but not an outlier.
  void clip_outliers() {
    std::vector<double> differences(values_.size());
    std::adjacent_difference(values_.begin(), values_.end(), differences.begin());
    const double noise = stats::robust_deviation(std::span(differences).subspan(1)) / std::sqrt(2);
    sums_ = {0};
    for (std::size_t at = 0; at < values_.size(); ++at) {
      std::array<double, 5> window{};
      std::copy_n(values_.begin() + std::clamp<std::size_t>(at, 2, values_.size() - 3) - 2, 5, window.begin());
      std::ranges::sort(window);
      clipped_.push_back(std::clamp(values_[at], window[2] - 3 * noise, window[2] + 3 * noise));
      sums_.push_back(sums_.back() + clipped_.back());
    }
  }

  double level(std::size_t start, std::size_t end) const { return (sums_[end] - sums_[start]) / (end - start); }
  static double median_of(std::span<const double> values, std::size_t start, std::size_t end) {
    return stats::median(values.subspan(start, end - start));
  }

  // How much of the squared error a cut removes.
  double gain(std::size_t start, std::size_t cut, std::size_t end) const {
    const double shift = level(cut, end) - level(start, cut);
    return shift * shift * (cut - start) * (end - cut) / (end - start);
  }

  // The gain, and the cut.
  std::pair<double, std::size_t> best_cut(std::size_t start, std::size_t end) const {
    std::pair<double, std::size_t> best;
    for (std::size_t cut = start + kShortestLevel; cut + kShortestLevel <= end; ++cut)
      best = std::max(best, {gain(start, cut, end), cut});
    return best;
  }

  std::optional<std::size_t> promising_cut(std::size_t start, std::size_t end) const {
    constexpr double kLeastGain = 3.5 * 3.5;  // In variances.
    std::pair<double, std::size_t> best;
    for (std::size_t width = end - start; width >= 2 * kShortestLevel; width /= 2) {
      for (std::size_t left = start; left + width < end; left += width / 2)
        best = std::max(best, best_cut(left, left + width));
      best = std::max(best, best_cut(end - width, end));
    }
    double squares = 0;
    for (std::size_t at = start + 1; at < end; ++at) squares += std::pow(clipped_[at] - clipped_[at - 1], 2);
    const double variance = std::max(squares / (2 * (end - start)), kLeastNoise * kLeastNoise);
    return best.first > kLeastGain * variance ? std::optional(best.second) : std::nullopt;
  }

  void propose_cuts() {
    for (std::size_t number = 0; number + 1 < cuts_.size();) {
      if (const auto cut = promising_cut(cuts_[number], cuts_[number + 1])) {
        cuts_.insert(cuts_.begin() + number + 1, *cut);
      } else {
        ++number;
      }
    }
  }

  // Scores that flip between modes visit both levels on both sides of the cut.
  bool levels_are_new(std::size_t start, std::size_t cut, std::size_t end, double before, double after) const {
    const auto is_new = [&](double value) { return std::abs(value - after) < std::abs(value - before); };
    const std::size_t early = std::count_if(values_.begin() + start, values_.begin() + cut, is_new);
    const std::size_t late = std::count_if(values_.begin() + cut, values_.begin() + end, is_new);
    if (early == 0 && late == end - cut) return true;
    return chance_of_hits(end - start, early + late, end - cut, late) < kModeErrorRate / values_.size();
  }

  // How much of the squared error a straight line removes.
  double gain_of_line(std::size_t start, std::size_t end) const {
    const double count = end - start;
    double moment = 0;
    for (std::size_t at = start; at < end; ++at) moment += (at - start - (count - 1) / 2) * clipped_[at];
    return moment * moment * 12 / (count * (count * count - 1));
  }

  struct Noise {
    double variance = 0;
    double innovation = 0;   // The variance that is left once the residual before is known.
    double correlation = 0;  // Of each residual with the next: a busy machine stays busy for several runs.
  };

  Noise noise_around(std::size_t start, std::size_t cut, std::size_t end) const {
    constexpr double kMostCorrelation = 0.95;
    const std::array levels{level(start, cut), level(cut, end)};
    double squares = kLeastNoise * kLeastNoise;
    double products = 0;
    double previous = 0;
    for (std::size_t at = start; at < end; ++at) {
      const double residual = clipped_[at] - levels[at < cut ? 0 : 1];
      squares += residual * residual;
      products += residual * std::exchange(previous, residual);
    }
    // The estimate falls short by about (1 + 3r) / n.
    const double estimate = products / squares;
    const double r = std::clamp(estimate + (1 + 3 * estimate) / (end - start), 0.0, kMostCorrelation);
    const double variance = squares / (end - start - 2);
    return {variance, variance * (1 - 2 * r * estimate + r * r), r};
  }

  // The step in standard errors, by Prais and Winsten's regression. In correlated noise a sudden jump counts for much,
  // and a slow swell for little.
  double strength_of(std::size_t start, std::size_t cut, std::size_t end, const Noise& noise) const {
    const double r = noise.correlation;
    const double kept = 1 - r;
    const double shift = level(cut, end) - level(start, cut);
    double ones = 1 - r * r;  // Sums of products of the whitened constant, step and scores.
    double cross = 0;
    double steps = 0;
    double ones_scores = ones * (clipped_[start] - level(start, cut));
    double steps_scores = 0;
    for (std::size_t at = start + 1; at < end; ++at) {
      const double step = at < cut ? 0 : at == cut ? 1 : kept;
      const double score = clipped_[at] - r * clipped_[at - 1] - kept * level(start, cut);
      ones += kept * kept;
      cross += kept * step;
      steps += step * step;
      ones_scores += kept * score;
      steps_scores += step * score;
    }
    const double weight = steps - cross * cross / ones;
    const double estimate = (steps_scores - cross * ones_scores / ones) / weight;
    return std::copysign(1, shift) * estimate * std::sqrt(weight / noise.innovation);
  }

  Evidence weigh(std::size_t number) const {
    constexpr double kLeadOverLine = 8;  // In variances.
    const std::size_t start = cuts_[number - 1], cut = cuts_[number], end = cuts_[number + 1];
    const Noise noise = noise_around(start, cut, end);
    const double strength = strength_of(start, cut, end, noise);
    const double before = median_of(values_, start, cut);
    const double after = median_of(values_, cut, end);
    return {strength, std::abs(after - before) > least_shift_ &&
                          gain(start, cut, end) - gain_of_line(start, end) > kLeadOverLine * noise.variance &&
                          strength > stats::student_critical(kSeriesErrorRate / values_.size(), end - start - 2) &&
                          levels_are_new(start, cut, end, before, after)};
  }

  void drop_weak_cuts() {
    std::vector<Evidence> evidence(cuts_.size(), {.holds = true});
    const auto reconsider = [&](std::size_t number) {
      if (number == 0 || number + 1 >= cuts_.size()) return;
      evidence[number] = weigh(number);
    };
    for (std::size_t number = 0; number < cuts_.size(); ++number) reconsider(number);
    for (;;) {
      const auto weakest = std::ranges::min_element(
          evidence, {}, [](const Evidence& cut) { return std::pair(cut.holds, cut.strength); });
      if (weakest->holds) return;
      const std::size_t number = weakest - evidence.begin();
      evidence.erase(weakest);
      cuts_.erase(cuts_.begin() + number);
      reconsider(number - 1);
      reconsider(number);
    }
  }

  Step locate(std::size_t number) {
    constexpr double kLikelyWithin = 7.35;  // In variances: 95% of the likelihood ratio for a change point's place.
    const std::size_t start = cuts_[number - 1], end = cuts_[number + 1];
    const auto [most, cut] = best_cut(start, end);
    cuts_[number] = cut;
    const Noise noise = noise_around(start, cut, end);
    const double least = most - kLikelyWithin * noise.variance * (1 + noise.correlation);
    Step step{cut, cut, cut, median_of(scores_, start, cut), median_of(scores_, cut, end)};
    for (std::size_t other = start + 1; other < end; ++other) {
      if (gain(start, other, end) < least) continue;
      step.earliest = std::min(step.earliest, other);
      step.latest = std::max(step.latest, other);
    }
    return step;
  }

  // The last points, too few for a level, where they lie far outside all that the current level has shown.
  std::optional<Step> latest_jump() const {
    constexpr std::size_t kFewestBefore = 5;
    const std::size_t start = cuts_[cuts_.size() - 2], end = values_.size();
    for (std::size_t cut = end - kShortestLevel + 1; cut < end; ++cut) {
      if (cut < start + kFewestBefore) continue;
      const auto usual = std::span(values_).subspan(start, cut - start);
      const auto [low, high] = std::ranges::minmax(usual);
      const double margin = std::max(least_shift_, high - low);
      const auto [new_low, new_high] = std::ranges::minmax(std::span(values_).subspan(cut));
      if (new_low < high + margin && new_high > low - margin) continue;
      return Step{cut, cut, cut, median_of(scores_, start, cut), median_of(scores_, cut, end), false};
    }
    return std::nullopt;
  }

  std::span<const double> scores_;
  double least_shift_;
  std::vector<double> values_;
  std::vector<double> clipped_;
  std::vector<double> sums_;       // Of the clipped values before each point.
  std::vector<std::size_t> cuts_;  // With both ends.
};

// A step that is smaller than the gap between two modes shows once all scores are moved to the usual mode.
std::vector<Step> steps_of_both_modes(std::span<const double> scores, const Flips& flips, double threshold) {
  std::vector<double> usual(scores.begin(), scores.end());
  for (std::size_t at = 0; at < usual.size(); ++at) usual[at] /= flips.is_rare[at] ? flips.ratio : 1;
  std::vector<Step> steps = StepFinder(usual, threshold).find();
  // A short last level that has shown one mode alone may have shown only the rare one, and then the direction is open.
  const double rare_share = std::ranges::count(flips.is_rare, true) / static_cast<double>(scores.size());
  std::erase_if(steps, [&](const Step& step) {
    const bool shows_both =
        std::find(flips.is_rare.begin() + step.at, flips.is_rare.end(), true) != flips.is_rare.end();
    const bool may_reverse = (step.after > step.before) == (flips.ratio > 1) &&
                             std::abs(std::log(step.after / step.before)) < std::abs(std::log(flips.ratio));
    return may_reverse && !shows_both && std::pow(rare_share, scores.size() - step.at) > kModeErrorRate;
  });
  return steps;
}

// What is left without the `known` steps: a change in how often each mode comes, or a step as large as their gap.
std::vector<Step> further_steps(std::span<const double> scores, const std::vector<Step>& known, double threshold) {
  std::vector<double> rest(scores.begin(), scores.end());
  for (const Step& step : known) {
    for (std::size_t at = step.at; at < rest.size(); ++at) rest[at] *= step.before / step.after;
  }
  std::vector<Step> steps = StepFinder(rest, threshold).find();
  std::erase_if(steps,
                [&](const Step& step) { return !step.confirmed || std::ranges::count(known, step.at, &Step::at) > 0; });
  for (Step& step : steps) {
    step.before *= scores[step.at] / rest[step.at];
    step.after *= scores[step.at] / rest[step.at];
  }
  return steps;
}

}  // namespace

std::vector<Step> find_steps(std::span<const double> scores, double threshold) {
  if (scores.size() < 2 * kShortestLevel) return {};
  const auto flips = find_flips(scores);
  if (!flips) return StepFinder(scores, threshold).find();
  std::vector<Step> steps = steps_of_both_modes(scores, *flips, threshold);
  std::ranges::copy(further_steps(scores, steps, threshold), std::back_inserter(steps));
  std::ranges::sort(steps, {}, &Step::at);
  return steps;
}

}  // namespace whyslow::history
