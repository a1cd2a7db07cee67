#include "profilers/recording/combine.h"

#include <fmt/core.h>

#include "collectors/profile/pool.h"
#include "collectors/unwind/address_book.h"
#include "profilers/recording/request.h"
#include "support/lists.h"
#include "support/words.h"

namespace whyslow::profilers {
namespace {

// The elapsed time of some of a wall profile's samples, by phase.
class ElapsedPart {
 public:
  template <typename Chosen>
  ElapsedPart(Profile& wall, Chosen chosen) : wall_(wall), type_(wall.find_type(sample_type::elapsed.name)) {
    for (std::size_t at = 0; type_ && at < wall.samples().size(); ++at) {
      const Sample& sample = wall.samples()[at];
      if (!chosen(sample)) continue;
      const std::string phase(wall.label(sample.labels, label::phase));
      samples_[phase].push_back(at);
      totals[phase] += wall.value(at, *type_);
    }
  }

  void scale(const std::string& phase, double factor) {
    for (const std::size_t at : samples_[phase])
      wall_.add(wall_.samples()[at], *type_, wall_.value(at, *type_) * (factor - 1));
  }

  std::map<std::string, double> totals;

 private:
  Profile& wall_;
  std::optional<std::size_t> type_;
  std::map<std::string, std::vector<std::size_t>> samples_;
};

// Both keep their proportions. The two profilers sample apart, so the servers' time can be a little more than the wait.
void move_waits(Profile& client, Profile& servers) {
  ElapsedPart waits(client, [&](const Sample& sample) {
    return is_one_of(client.label(sample.labels, label::state), "socket poll") &&
           client.function(client.node(sample.stack).frame) != kUnseenProcessFrame;
  });
  ElapsedPart work(servers, [](const Sample&) { return true; });
  for (const auto& [phase, worked] : work.totals) {
    const double waited = waits.totals[phase], moved = std::min(waited, worked);
    if (waited > 0) waits.scale(phase, 1 - moved / waited);
    if (worked > 0) work.scale(phase, moved / worked);
  }
}

}  // namespace

void add_capture(Capture& sum, const Capture& capture) {
  const auto merged = sum.profile.merge(capture.profile, {});
  for (ThreadTimeline& thread : moved_timeline(capture, merged)) sum.timeline.push_back(std::move(thread));
  for (const LockSummary& lock : capture.locks) add_lock(sum.locks, lock);
  if (sum.quality.backend.empty()) sum.quality.backend = capture.quality.backend;
  sum.quality.samples += capture.quality.samples;
  sum.quality.lost_samples += capture.quality.lost_samples;
  sum.quality.cut_stacks += capture.quality.cut_stacks;
  add_each_once(sum.quality.notes, capture.quality.notes);
}

Capture below_server_frames(const Capture& capture, std::string_view name) {
  const Profile& from = capture.profile;
  Capture rooted{Profile(from.types(), from.default_type()), capture.quality, capture.locks};
  Profile& to = rooted.profile;
  std::vector<FrameId> frames;
  for (std::size_t id = 0; id < from.frame_count(); ++id) frames.push_back(to.import(from, from.frame(FrameId(id))));
  std::vector<Sample> moved;
  for (std::size_t at = 0; at < from.samples().size(); ++at) {
    const Sample& sample = from.samples()[at];
    const std::string_view own_name = from.label(sample.labels, label::process);
    const std::string_view process = own_name.empty() ? name : own_name;
    StackId stack =
        unwind::push_marker(to, StackId::root, process.empty() ? "[server]" : fmt::format("[server {}]", process));
    for (const FrameId frame : from.frames_of(sample.stack)) stack = to.push(stack, frames[index(frame)]);
    moved.push_back({stack, to.with_label(to.import(from, sample.labels), label::process, process)});
    to.add(moved.back(), from.values(at));
  }
  rooted.timeline = moved_timeline(capture, moved);
  return rooted;
}

void keep_only_phase(Capture& capture, std::string_view phase) {
  Profile part;
  const auto is_kept = [&](const Sample& sample) {
    return capture.profile.label(sample.labels, label::phase) == phase;
  };
  const auto merged = part.merge(capture.profile, {.labels = {{std::string(label::phase), ""}}, .keep = is_kept});
  capture.timeline = moved_timeline(capture, merged);
  capture.profile = std::move(part);
}

void scale_elapsed_to(Profile& wall, double total_ns) {
  ElapsedPart all(wall, [](const Sample&) { return true; });
  double sum = 0;
  for (const auto& [phase, elapsed] : all.totals) sum += elapsed;
  for (const auto& [phase, elapsed] : all.totals) all.scale(phase, sum > 0 ? total_ns / sum : 1);
}

void add_servers_to_client(Captures& client, Captures servers) {
  for (auto& [kind, capture] : client) {
    Capture& of_servers = servers[kind];
    if (of_servers.quality.backend.empty()) {
      add_each_once(capture.quality.notes, of_servers.quality.notes);
      continue;
    }
    if (const std::string reason = capture.quality.unavailable; !reason.empty()) {
      capture = {Profile(), {.notes = {"the client is left out: " + reason}}};
    } else if (kind == ProfileKind::wall) {
      move_waits(capture.profile, of_servers.profile);
    }
    add_capture(capture, of_servers);
  }
}

}  // namespace whyslow::profilers
