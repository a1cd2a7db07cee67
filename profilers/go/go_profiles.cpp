#include "profilers/go/go_profiles.h"

#include <algorithm>

#include "collectors/formats/formats.h"
#include "collectors/profile/pool.h"
#include "support/failure.h"
#include "support/words.h"

namespace whyslow::go {
namespace {

using Renames = std::initializer_list<std::pair<std::string_view, std::size_t>>;  // Go's sample types, to ours.

// Adds the samples with a function that `wanted` accepts.
void add_profile(Capture& capture, const fs::path& file, Renames types, bool (*wanted)(std::string_view)) {
  const Profile own = formats::read_profile(file).profile;
  Profile& profile = capture.profile;
  for (std::size_t at = 0; at < own.samples().size(); ++at) {
    const std::vector<FrameId> frames = own.frames_of(own.samples()[at].stack);
    const auto is_profiler = [&](FrameId frame) {
      return starts_with_any(own.function(frame), {"runtime/pprof.", "testing.(*M)."});
    };
    if (std::ranges::any_of(frames, is_profiler) ||
        std::ranges::none_of(frames, [&](FrameId frame) { return wanted(own.function(frame)); }))
      continue;
    StackId stack = StackId::root;
    for (const FrameId frame : frames) stack = profile.push(stack, profile.import(own, own.frame(frame)));
    for (const auto& [name, type] : types) {
      if (const auto own_type = own.find_type(name)) profile.add({stack}, type, own.value(at, *own_type));
    }
    ++capture.quality.samples;
  }
}

bool is_any(std::string_view /*function*/) { return true; }
// The block profile has channels and wait groups too, which are no locks.
bool is_mutex(std::string_view function) { return starts_with_any(function, {"sync.(*Mutex).", "sync.(*RWMutex)."}); }

bool manages_memory(std::string_view function) {
  return starts_with_any(
      function, {"runtime.gc", "runtime.bgsweep", "runtime.bgscavenge", "runtime.(*mheap)", "runtime.sweepone"});
}

void pass_collections(Capture& capture, const Profile& heap) {
  constexpr double kSmallestShare = 0.002;  // Bounds the stacks that each sample is spread over.
  const Profile& whole = capture.profile;
  Profile passed = whole.without_samples(whole.types());
  std::vector<std::pair<StackId, double>> allocators;
  double bytes = 0;
  for (std::size_t at = 0; at < heap.samples().size(); ++at) {
    if (heap.value(at, 0) <= kSmallestShare * heap.total(0)) continue;
    StackId stack = StackId::root;
    for (const FrameId frame : heap.frames_of(heap.samples()[at].stack))
      stack = passed.push(stack, passed.import(heap, heap.frame(frame)));
    allocators.emplace_back(passed.push(stack, passed.intern(Frame{.function = passed.intern(kGcFrame)})),
                            heap.value(at, 0));
    bytes += heap.value(at, 0);
  }
  if (allocators.empty()) return;
  std::vector<Sample> moved = whole.samples();
  for (std::size_t at = 0; at < moved.size(); ++at) {
    const std::vector<FrameId> frames = whole.frames_of(moved[at].stack);
    const auto collects = [&](FrameId frame) { return manages_memory(whole.function(frame)); };
    const auto is_benchmark = [&](FrameId frame) { return whole.function(frame).starts_with("testing."); };
    if (std::ranges::none_of(frames, collects) || std::ranges::any_of(frames, is_benchmark)) {
      passed.add(moved[at], whole.values(at));
      continue;
    }
    for (const auto& [stack, own_bytes] : allocators) {
      moved[at].stack = stack;
      for (std::size_t type = 0; type < whole.types().size(); ++type)
        passed.add(moved[at], type, whole.value(at, type) * own_bytes / bytes);
    }
  }
  capture.timeline = moved_timeline(capture, moved);
  capture.profile = std::move(passed);
}

}  // namespace

std::string coarse_heap_flag(const fs::path& folder) { return "-test.memprofile=" + (folder / "heap").string(); }

void pass_collections_to_allocators(Captures& captures, const fs::path& folder) {
  const Capture heap = read_profiles({ProfileKind::alloc}, folder).at(ProfileKind::alloc);
  for (auto& [kind, capture] : captures) pass_collections(capture, heap.profile);
}

std::vector<std::string> profile_flags(const std::set<ProfileKind>& kinds, const fs::path& folder) {
  std::vector<std::string> flags;
  // The default of 512 kB gives a short run too few samples.
  if (kinds.contains(ProfileKind::alloc)) flags = {coarse_heap_flag(folder), "-test.memprofilerate=16384"};
  if (kinds.contains(ProfileKind::lock)) {
    flags.push_back("-test.blockprofile=" + (folder / "block").string());
    flags.push_back("-test.mutexprofile=" + (folder / "mutex").string());
  }
  return flags;
}

Captures read_profiles(const std::set<ProfileKind>& kinds, const fs::path& folder) {
  using namespace sample_type;
  Captures captures;
  for (const ProfileKind kind : kinds) {
    Capture& capture = captures[kind];
    capture.quality.backend = "go";
    try {
      if (kind == ProfileKind::alloc) {
        capture.profile = Profile({alloc_bytes, alloc_count, live_at_exit});
        add_profile(capture, folder / "heap", {{"alloc_space", 0}, {"alloc_objects", 1}, {"inuse_space", 2}}, is_any);
      } else {
        capture.profile = Profile({lock_wait, lock_waits, lock_held});
        add_profile(capture, folder / "block", {{"delay", 0}, {"contentions", 1}}, is_mutex);
        add_profile(capture, folder / "mutex", {{"delay", 2}}, is_mutex);
      }
    } catch (const Failure& failure) {
      capture.quality.unavailable = std::string("Go wrote no profile: ") + failure.what();
    }
  }
  return captures;
}

}  // namespace whyslow::go
