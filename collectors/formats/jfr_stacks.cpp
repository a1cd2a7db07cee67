#include "collectors/formats/jfr_stacks.h"

#include <algorithm>

#include "collectors/formats/stack_memo.h"
#include "collectors/profile/capture.h"

namespace whyslow::formats::jfr {

std::string class_name(std::string_view raw) {
  constexpr std::string_view kLambda = "$$Lambda";
  if (const std::size_t at = raw.find(kLambda); at != std::string_view::npos) raw = raw.substr(0, at + kLambda.size());
  for (const std::string_view address : {"+0x", "/0x", ".0x"}) raw = raw.substr(0, raw.find(address));
  std::string name(raw);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string method_name(const Record& method) {
  const std::string owner = class_name(method.record("type").text("name"));
  const std::string name = method.text("name");
  if (name.empty()) return "[unknown]";
  return owner.empty() ? name : owner + "." + name;
}

std::string thread_name(const Record& thread) {
  std::string name = thread.text("javaName");
  if (name.empty()) name = thread.text("osName");
  return name.empty() && thread.number("virtual") != 0 ? "virtual thread" : name;
}

StackId Stacks::of(const Record& event) {
  const auto [entry, is_new] = stacks_.try_emplace(event.number("stackTrace"), StackId::root);
  if (!is_new) return entry->second;
  const Record trace = event.record("stackTrace");
  innermost_first_.clear();
  for (auto frames = trace.items("frames"); frames && frames->left() > 0;) {
    const auto [known, is_new_frame] = frames_.try_emplace(hashable(frames->next()));
    if (is_new_frame) known->second = frame_of(frames->current());
    innermost_first_.push_back(known->second);
    reading_.check_depth(innermost_first_.size());
  }
  if (trace.number("truncated") != 0) innermost_first_.push_back(reading_.frame_named(kTruncatedFrame));
  for (auto frame = innermost_first_.rbegin(); frame != innermost_first_.rend(); ++frame) {
    entry->second = reading_.profile.push(entry->second, *frame);
  }
  return entry->second;
}

FrameId Stacks::frame_of(const Record& frame) {
  const std::uint64_t method = frame.number("method");
  const std::uint64_t line = frame.number("lineNumber");
  const auto [name, is_new_method] = methods_.try_emplace(method);
  if (is_new_method) name->second = reading_.profile.intern(method_name(frame.record("method")));
  return reading_.profile.intern(Frame{
      .function = name->second,
      .line = static_cast<std::uint32_t>(std::max(0, static_cast<std::int32_t>(line))),
      .inlined = frame.text("type") == "Inlined",
  });
}

}  // namespace whyslow::formats::jfr
