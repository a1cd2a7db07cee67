#include "collectors/formats/pprof_pruning.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace whyslow::formats::pprof {
namespace {

std::string_view without_parameters(std::string_view function) {
  for (std::size_t open = function.find('('); open != std::string_view::npos; open = function.find('(', open + 1)) {
    const std::string_view before = function.substr(0, open);
    const std::string_view rest = function.substr(open);
    const bool is_operator = before.ends_with("operator") && rest.starts_with("()");
    if (!is_operator && !rest.starts_with("(anonymous namespace)")) return before;
  }
  return function;
}

}  // namespace

std::vector<std::size_t> first_dropped_frames(Reading& reading, std::span<const std::vector<FrameId>> locations,
                                              const std::string& drop_frames, const std::string& keep_frames) {
  const RE2 drop(drop_frames, RE2::Quiet);
  const RE2 keep(keep_frames, RE2::Quiet);
  if (!drop.ok() || !keep.ok()) {
    reading.notes.push_back(fmt::format("no frames were dropped: its pattern for them is wrong ({:.200})",
                                        (drop.ok() ? keep : drop).error()));
    return {};
  }
  const Profile& profile = reading.profile;
  std::vector<std::optional<bool>> by_name(profile.string_count());
  const auto is_dropped = [&](FrameId frame) {
    std::optional<bool>& dropped = by_name[index(profile.frame(frame).function)];
    if (!dropped) {
      const std::string name(without_parameters(profile.function(frame)));
      dropped = RE2::FullMatch(name, drop) && (keep_frames.empty() || !RE2::FullMatch(name, keep));
    }
    return *dropped;
  };
  std::vector<std::size_t> places;
  places.reserve(locations.size());
  for (const auto& frames : locations) places.push_back(std::ranges::find_if(frames, is_dropped) - frames.begin());
  return places;
}

}  // namespace whyslow::formats::pprof
