#include "workflows/diagnose/profiles/portable_capture.h"

#include <cmath>

#include "collectors/profile/pool.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::diagnosis {
namespace {

std::string_view below(std::string_view root, std::string_view path) {
  while (root.ends_with('/')) root.remove_suffix(1);
  return is_inside(path, root) ? path.substr(root.size() + 1) : path;
}

}  // namespace

Capture portable(const Capture& capture, std::string_view root, const std::optional<std::string>& phase) {
  const Profile& from = capture.profile;
  Capture result{Profile(from.types(), from.default_type()), capture.quality};
  Profile& to = result.profile;
  std::vector<FrameId> frames;
  for (size_t id = 0; id < from.frame_count(); ++id) {
    Frame frame = from.frame(static_cast<FrameId>(id));
    // Outside a module, Go names a package after its folder.
    frame.function = to.intern(replace_all(std::string(from.text(frame.function)), "_" + std::string(root), "_"));
    for (StringId* path : {&frame.file, &frame.module}) *path = to.intern(below(root, from.text(*path)));
    frames.push_back(to.intern(frame));
  }
  std::vector<StackId> stacks(from.stack_count());
  for (size_t id = 1; id < stacks.size(); ++id) {
    const auto [parent, frame] = from.node(static_cast<StackId>(id));
    stacks[id] = to.push(stacks[index(parent)], frames[index(frame)]);
  }
  std::vector<LabelsId> labels;
  for (size_t id = 0; id < from.labels_count(); ++id) labels.push_back(to.import(from, static_cast<LabelsId>(id)));

  std::vector<Sample> moved;
  for (size_t at = 0; at < from.samples().size(); ++at) {
    const Sample& sample = from.samples()[at];
    moved.push_back({stacks[index(sample.stack)], labels[index(sample.labels)]});
    if (!phase || from.label(sample.labels, label::phase) == *phase) to.add(moved.back(), from.values(at));
  }
  if (!phase) {
    result.locks = capture.locks;
    result.timeline = moved_timeline(capture, moved);
  } else if (!to.types().empty() && from.total() > 0) {
    result.quality.samples = std::llround(static_cast<double>(capture.quality.samples) * to.total() / from.total());
  }
  return result;
}

}  // namespace whyslow::diagnosis
