#include "flamegraph/noise.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "collectors/profile/capture.h"

namespace whyslow::flamegraph {
namespace {

// Three standard errors: a graph has many frames, and at two, one in twenty would be coloured by chance.
constexpr double kSquaredErrors = 3 * 3;

Noise sampling_noise(const Source& source, size_t type) {
  if (source.profile->types()[type].name == "samples") return {kSquaredErrors * source.scale, 0};
  double total = 0;
  double lightest = std::numeric_limits<double>::infinity();
  for (size_t sample = 0; sample < source.profile->samples().size(); ++sample) {
    const double value = drawn_value(source, sample, type);
    total += value;
    if (value > 0) lightest = std::min(lightest, value);
  }
  // The lightest stack holds one sample, unless there are only a few stacks.
  const double one_sample = source.samples > 0 ? total / source.samples : std::min(lightest, total / 1000);
  return {kSquaredErrors * one_sample, 0};
}

}  // namespace

Noise noise_of(const Source& source, std::size_t type) {
  const Profile& profile = *source.profile;
  absl::flat_hash_map<std::string_view, size_t> run_numbers;
  std::vector<size_t> run_of_labels(profile.labels_count());
  for (size_t labels = 0; labels < run_of_labels.size(); ++labels) {
    const std::string_view run = profile.label(static_cast<LabelsId>(labels), label::run);
    if (!run.empty()) run_of_labels[labels] = run_numbers.try_emplace(run, run_numbers.size()).first->second;
  }
  const size_t runs = run_numbers.size();
  if (runs < 2) return sampling_noise(source, type);

  // Each run's part of the mean, in all and for each stack.
  std::vector<double> run_totals(runs);
  absl::flat_hash_map<StackId, size_t> rows;
  std::vector<double> parts;
  double total = 0;
  for (size_t sample = 0; sample < profile.samples().size(); ++sample) {
    const auto [stack, labels] = profile.samples()[sample];
    const size_t row = rows.try_emplace(stack, parts.size()).first->second;
    parts.resize(rows.size() * runs);
    const double value = drawn_value(source, sample, type);
    parts[row + run_of_labels[index(labels)]] += value;
    run_totals[run_of_labels[index(labels)]] += value;
    total += value;
  }
  if (total == 0) return {};

  // What a stack's share leaves unexplained in each run, over what a binomial share of that size would.
  double residuals = 0;
  double expected = 0;
  for (size_t row = 0; row < parts.size(); row += runs) {
    double share = 0;
    for (size_t run = 0; run < runs; ++run) share += parts[row + run] / total;
    for (size_t run = 0; run < runs; ++run) {
      const double residual = parts[row + run] - share * run_totals[run];
      residuals += residual * residual;
    }
    expected += total * share * (1 - share);
  }
  double spread = 0;
  for (const double part : run_totals) spread += (part / total - 1.0 / runs) * (part / total - 1.0 / runs);
  const double factor = kSquaredErrors * runs / (runs - 1.0);
  return {expected > total * 1e-9 ? factor * residuals / expected : 0, factor * spread};
}

}  // namespace whyslow::flamegraph
