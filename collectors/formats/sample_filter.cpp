#include "collectors/formats/sample_filter.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "collectors/formats/reader.h"
#include "collectors/profile/capture.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

// A text that is no regular expression is a mistake, unless it is a name in the profile.
void check_matched(const NamePattern& pattern, const std::vector<bool>& matched) {
  if (!pattern.problem().empty() && std::ranges::count(matched, true) == 0) throw Failure(pattern.problem());
}

// By StackId: whether a function on the stack matches, or only whether the outermost one does.
std::vector<bool> stacks_matching(const Profile& profile, const NamePattern& pattern, bool outermost_only) {
  std::vector<bool> stacks(profile.stack_count());
  if (pattern.empty()) return stacks;
  std::vector<bool> frames(profile.frame_count());
  for (std::size_t id = 0; id < frames.size(); ++id) {
    frames[id] = pattern.matches(profile.function(static_cast<FrameId>(id)));
  }
  check_matched(pattern, frames);
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = profile.node(static_cast<StackId>(id));
    const bool counts = !outermost_only || node.parent == StackId::root;
    stacks[id] = stacks[index(node.parent)] || (counts && frames[index(node.frame)]);
  }
  return stacks;
}

// By LabelsId. Empty when the profile names no threads.
std::vector<bool> threads_matching(const Profile& profile, const NamePattern& pattern) {
  const bool is_id = parse_number<std::uint64_t>(pattern.text()).has_value();
  std::vector<bool> matched(profile.labels_count());
  bool has_threads = false;
  for (std::size_t id = 0; id < matched.size(); ++id) {
    const auto labels = static_cast<LabelsId>(id);
    const std::string_view thread_id = profile.label(labels, kThreadIdLabel);
    matched[id] = thread_id == pattern.text();
    has_threads |= !thread_id.empty();
    if (is_id && !thread_id.empty()) continue;
    for (const std::string_view key : {label::thread, {"thread_name"}, {"thread name"}}) {
      const std::string_view name = profile.label(labels, key);
      has_threads |= !name.empty();
      if (!name.empty() && pattern.matches(name)) matched[id] = true;
    }
  }
  if (!has_threads) return {};
  check_matched(pattern, matched);
  return matched;
}

}  // namespace

NamePattern::NamePattern(std::string text, std::string_view option) : text_(std::move(text)) {
  if (text_.empty()) return;
  expression_ = std::make_shared<RE2>(text_, RE2::Quiet);
  if (expression_->ok()) return;
  problem_ = printable(fmt::format("{} '{}' is neither a name in the profile nor a regular expression: {}", option,
                                   text_, expression_->error()));
}

bool NamePattern::matches(std::string_view name) const {
  return name == text_ || (expression_ && RE2::PartialMatch({name.data(), name.size()}, *expression_));
}

SampleFilter::SampleFilter(const ReadOptions& options)
    : thread_(options.thread, "--thread"), focus_(options.focus, "--focus"), ignore_(options.ignore, "--ignore") {}

void SampleFilter::apply(ProfileFile& file) const {
  if (thread_.empty() && focus_.empty() && ignore_.empty()) return;
  const Profile& all = file.profile;
  const auto focused = stacks_matching(all, focus_, false);
  const auto ignored = stacks_matching(all, ignore_, false);
  const auto by_label = thread_.empty() ? std::vector<bool>() : threads_matching(all, thread_);
  // Folded stacks have no labels, and name the thread in the outermost frame.
  const auto by_root = by_label.empty() ? stacks_matching(all, thread_, true) : std::vector<bool>();
  const auto keep = [&](const Sample& sample) {
    const std::size_t stack = index(sample.stack);
    if (!thread_.empty() && !(by_label.empty() ? by_root[stack] : by_label[index(sample.labels)])) return false;
    return (focus_.empty() || focused[stack]) && !ignored[stack];
  };
  Profile kept;
  kept.merge(all, {.keep = keep});
  if (all.total() > 0) file.notes.push_back(fmt::format("the filters keep {:.1f}%", 100 * kept.total() / all.total()));
  file.profile = std::move(kept);
}

}  // namespace whyslow::formats
