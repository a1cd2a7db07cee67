#include "workflows/measure/stats/effect.h"

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

// Pairing wins on a machine whose speed wanders. With fewer pairs it cannot repay its half of the error rate; with
// more, its quadratic cost buys nothing that matters.
constexpr std::size_t kFewestPairs = 14;
constexpr std::size_t kMostPairs = 1000;

std::optional<Shift> overall_shift(const TwoSamples& samples, Pairing pairing, double error_rate) {
  const std::size_t runs = samples.base.size();
  if (pairing != Pairing::none && runs >= kFewestPairs && runs <= kMostPairs) {
    const double error_rate_each = error_rate / (pairing == Pairing::together ? 3 : 2);
    const auto in_pairs = paired_shift(samples, error_rate_each);
    const auto pooled = rank_shift({samples}, error_rate_each);
    if (in_pairs && pooled) {
      const Shift normal = pairing == Pairing::together ? paired_normal_shift(samples, error_rate_each) : *pooled;
      return std::ranges::min(std::ranges::min(*pooled, *in_pairs, {}, &Shift::width), normal, {}, &Shift::width);
    }
  }
  // Runs that were made together share most of their noise, which only pairs remove.
  const auto pooled = rank_shift({samples}, error_rate);
  return pairing == Pairing::together && pooled ? paired_normal_shift(samples, error_rate) : pooled;
}

struct SplitModes {
  TwoSamples lower;
  TwoSamples upper;
  double gap = 0;
  double movement = 0;  // Of the modes that both sides have, weighted by their values.
};

// A side with one mode is sorted by the other side's boundary.
SplitModes split_modes(const TwoSamples& samples, const ModeBoundaries& boundaries) {
  const double base_boundary = boundaries.base.value_or(boundaries.head.value_or(0));
  const double head_boundary = boundaries.head.value_or(base_boundary);
  SplitModes modes;
  for (const double value : samples.base) (value < base_boundary ? modes.lower : modes.upper).base.push_back(value);
  for (const double value : samples.head) (value < head_boundary ? modes.lower : modes.upper).head.push_back(value);
  modes.gap = boundaries.base ? median(modes.upper.base) - median(modes.lower.base)
                              : median(modes.upper.head) - median(modes.lower.head);
  double total_weight = 0;
  for (const TwoSamples* mode : {&modes.lower, &modes.upper}) {
    const double weight = mode->base.size() * mode->head.size();
    modes.movement += weight * (median(mode->head) - median(mode->base));
    total_weight += weight;
  }
  modes.movement /= total_weight;
  return modes;
}

// What the change in the mix alone does to the mean.
Shift mix_shift(const TwoSamples& samples, const SplitModes& modes, double error_rate) {
  const Shift share = proportion_shift({double(modes.upper.base.size()), double(samples.base.size())},
                                       {double(modes.upper.head.size()), double(samples.head.size())}, error_rate);
  return {share.estimate * modes.gap, share.low * modes.gap, share.high * modes.gap};
}

Shift widened_to_hold(Shift shift, const Shift& other) {
  return {shift.estimate, std::min(shift.low, other.low), std::max(shift.high, other.high)};
}

Effect effect_with_modes(const TwoSamples& samples, const ModeBoundaries& boundaries, const Shift& overall,
                         double error_rate_each) {
  const SplitModes modes = split_modes(samples, boundaries);
  const Shift mix = mix_shift(samples, modes, error_rate_each);
  const auto within = rank_shift({modes.lower, modes.upper}, error_rate_each);
  const bool same_modes = std::abs(modes.movement) < modes.gap / 6;
  if (mix.excludes_zero() && same_modes) {
    const Shift mean{mix.estimate + modes.movement, mix.low + modes.movement, mix.high + modes.movement};
    return {overall.excludes_zero() ? widened_to_hold(mean, overall) : mean, ModeChange::mix_changed};
  }
  if (within && within->excludes_zero() && boundaries.base && boundaries.head) {
    return {mix.excludes_zero() ? overall : *within, ModeChange::moved};
  }
  const bool both_have_both =
      !modes.lower.base.empty() && !modes.lower.head.empty() && !modes.upper.base.empty() && !modes.upper.head.empty();
  if (!same_modes || (overall.excludes_zero() && !both_have_both)) return {overall};
  // The estimate from ranks jumps by the whole gap when the median flips from one mode to the other.
  const bool flipped = std::abs(overall.estimate) > modes.gap / 2;
  return {flipped ? widened_to_hold(mix, overall) : overall, ModeChange::mix_unproven};
}

}  // namespace

std::optional<Effect> estimate_effect(const TwoSamples& samples, const ModeBoundaries& boundaries, Pairing pairing,
                                      double error_rate) {
  if (boundaries.base || boundaries.head) {
    if (const auto overall = overall_shift(samples, pairing, error_rate / 2)) {
      return effect_with_modes(samples, boundaries, *overall, error_rate / 4);
    }
  }
  const auto overall = overall_shift(samples, pairing, error_rate);
  return overall ? std::optional(Effect{*overall}) : std::nullopt;
}

}  // namespace whyslow::stats
