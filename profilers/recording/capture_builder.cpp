#include "profilers/recording/capture_builder.h"

namespace whyslow::profilers {

Sample CaptureBuilder::place(const Observation& seen) {
  ++quality.samples;
  if (!seen.stack.complete()) ++quality.cut_stacks;
  return {target.addresses.push(profile, seen.stack), labels_for(seen.pid, seen.tid, seen.time)};
}

LabelsId CaptureBuilder::labels_for(pid_t pid, pid_t tid, std::uint64_t time) {
  LabelsId labels = profile.with_label(LabelsId::none, label::process, target.name_of(pid));
  labels = profile.with_label(labels, label::thread, target.name_of(tid));
  const std::string script = target.script_label ? target.script_label(pid, tid, time) : "";
  if (!script.empty()) labels = profile.with_label(labels, kScriptLabel, script);
  const std::string_view phase = target.phases.at(time);
  return phase.empty() ? labels : profile.with_label(labels, label::phase, phase);
}

Sample CaptureBuilder::below(Sample sample, std::string_view marker) {
  const std::string_view module = marker == kKernelFrame ? kKernelFrame : "";
  return {unwind::push_marker(profile, sample.stack, marker, module), sample.labels};
}

Sample CaptureBuilder::labelled(Sample sample, std::string_view key, std::string_view value) {
  return {sample.stack, profile.with_label(sample.labels, key, value)};
}

unwind::AddressBook::Named CaptureBuilder::name(const Profile& with_addresses) {
  auto named = target.addresses.name(with_addresses);
  quality.notes.insert(quality.notes.end(), named.notes.begin(), named.notes.end());
  return named;
}

}  // namespace whyslow::profilers
