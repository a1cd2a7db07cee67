#include "workflows/measure/harness/loop_finder.h"

#include <algorithm>

#include "collectors/profile/pool.h"
#include "support/text.h"

namespace whyslow::harness {
namespace {

// Longer than the kernel's tick, so that a running loop has a sample in each.
constexpr std::uint64_t kSliceNs = 5'000'000;

enum class Place { other_thread, harness, loop };

std::vector<Place> places_of_stacks(const Profile& profile, const TimedLoop& loop) {
  std::vector<Place> of_frame, of_stack(profile.stack_count());
  for (std::size_t id = 0; id < profile.frame_count(); ++id) {
    const auto is_named = [&](std::string_view part) {
      return contains(profile.function(static_cast<FrameId>(id)), part);
    };
    of_frame.push_back(std::ranges::any_of(loop.loop, is_named) ? Place::loop
                       : is_named(loop.outside)                 ? Place::harness
                                                                : Place::other_thread);
  }
  for (std::size_t id = 1; id < of_stack.size(); ++id) {
    const auto [parent, frame] = profile.node(static_cast<StackId>(id));
    of_stack[id] = std::max(of_stack[index(parent)], of_frame[index(frame)]);
  }
  return of_stack;
}

std::uint64_t slice_of(const Profile& profile, const Sample& sample) {
  return parse_number<std::uint64_t>(profile.label(sample.labels, label::phase)).value_or(0);
}

std::set<std::uint64_t> slices_of_loop(const Profile& wall, const TimedLoop& loop) {
  const std::vector<Place> places = places_of_stacks(wall, loop);
  std::set<std::uint64_t> slices;
  std::uint64_t end = 0;
  for (const Sample& sample : wall.samples()) {
    if (places[index(sample.stack)] == Place::loop) slices.insert(slice_of(wall, sample));
    end = std::max(end, slice_of(wall, sample));
  }
  slices.erase(0);
  if (loop.last_ns <= 0) return slices;
  if (!slices.empty()) end = *slices.rbegin();
  slices.clear();
  while (static_cast<double>(slices.size() * kSliceNs) < loop.last_ns) slices.insert(end - slices.size());
  return slices;
}

}  // namespace

std::string_view LoopFinder::slice_at(std::uint64_t time) {
  const auto [slice, is_new] = slices_.try_emplace(time / kSliceNs);
  if (is_new && (!is_running_ || is_running_())) slice->second = std::to_string(slice->first);
  return slice->second;
}

double LoopFinder::keep_loop(const TimedLoop& loop, Captures& captures) {
  const Profile& wall = captures.at(ProfileKind::wall).profile;
  const std::set<std::uint64_t> slices = slices_of_loop(wall, loop);
  for (auto& [kind, capture] : captures) {
    const Profile& whole = capture.profile;
    const std::vector<Place> places = places_of_stacks(whole, loop);
    const auto is_timed = [&](const Sample& sample) {
      return slices.empty() ||
             (slices.contains(slice_of(whole, sample)) && places[index(sample.stack)] != Place::harness);
    };
    Profile part(whole.types(), whole.default_type());
    const auto merged = part.merge(
        whole, {.labels = {{std::string(label::phase), std::string(profilers::kTimedPhase)}}, .keep = is_timed});
    capture.timeline = moved_timeline(capture, merged);
    capture.profile = std::move(part);
  }
  const auto elapsed = wall.find_type(sample_type::elapsed.name);
  return slices.empty() || !elapsed ? 0 : wall.total(*elapsed);
}

}  // namespace whyslow::harness
