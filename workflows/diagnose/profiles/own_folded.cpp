#include "workflows/diagnose/profiles/own_folded.h"

#include <algorithm>

#include "support/text.h"

namespace whyslow::diagnosis {
namespace {

const ProfileKind* kind_named_by(const fs::path& file) {
  return std::ranges::find(kProfileKinds, file.stem().string(), [](ProfileKind kind) { return name_of(kind); });
}

std::string_view state_shown_by(std::string_view leaf) {
  constexpr std::string_view kBlocked = "[sleep][file][pipe][socket][poll][lock][condition][join][child][futex][other]";
  return leaf.starts_with('[') && contains(kBlocked, leaf) ? trim(leaf, "[]") : "running";
}

}  // namespace

bool is_own_folded_file(const fs::path& file) {
  return file.extension() == ".folded" && kind_named_by(file) != kProfileKinds.end() &&
         fs::exists(fs::path(file).replace_extension(".pb.gz"));
}

Capture restore_folded(const Profile& counts, const fs::path& file) {
  constexpr double kTimerPeriodNs = 4e6;  // The coarsest of the usual sampling periods.
  const ProfileKind kind = *kind_named_by(file);
  const std::array types{sample_type::cpu, sample_type::wall, sample_type::lock_wait, sample_type::alloc_bytes};
  Capture capture{counts.without_samples({types[index(kind)]})};
  for (size_t at = 0; at < counts.samples().size(); ++at) {
    Sample sample = counts.samples()[at];
    if (kind == ProfileKind::wall && sample.stack != StackId::root) {
      const std::string_view state = state_shown_by(counts.function(counts.node(sample.stack).frame));
      sample.labels = capture.profile.with_label(sample.labels, label::state, state);
    }
    capture.profile.add(sample, 0, counts.value(at, counts.default_type()));
  }
  if (kind != ProfileKind::alloc)
    capture.quality.samples = 1 + static_cast<std::uint64_t>(counts.total() / kTimerPeriodNs);
  return capture;
}

}  // namespace whyslow::diagnosis
