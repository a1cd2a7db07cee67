#include "collectors/formats/reader.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "collectors/formats/limits.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::formats {

void Reading::add(Sample sample, std::span<const double> values) {
  if (profile.stack_count() > limit::kCallTreeNodes) {
    input.fail(fmt::format("the call tree has more nodes than the limit of {}", limit::kCallTreeNodes));
  }
  if (options.keep_order) {
    if (runs_ == 0 || sample.stack != last_sample_.stack || sample.labels != last_sample_.labels) {
      last_sample_ = sample;
      last_run_labels_ = profile.with_label(sample.labels, "order", std::to_string(runs_++));
    }
    sample.labels = last_run_labels_;
  }
  profile.add(sample, values);
}

void Reading::check_depth(std::size_t frames) const {
  if (frames > limit::kStackDepth) {
    input.fail(fmt::format("a stack is deeper than the limit of {} frames", limit::kStackDepth));
  }
}

FrameId Reading::frame_named(std::string_view function) {
  constexpr auto kNotYet = static_cast<FrameId>(UINT32_MAX);
  const StringId name = profile.intern(function);
  if (index(name) >= frame_by_name_.size()) frame_by_name_.resize(2 * index(name) + 1, kNotYet);
  FrameId& frame = frame_by_name_[index(name)];
  if (frame == kNotYet) frame = profile.intern(Frame{.function = name});
  return frame;
}

void Reading::skip_line() {
  if (skipped_lines_++ == 0) first_skipped_line_ = input.line_number();
  if (skipped_lines_ > limit::kSkippedLines) {
    input.fail(fmt::format("more lines than the limit of {} are not in the {} format, from line {} on",
                           limit::kSkippedLines, format, first_skipped_line_));
  }
}

void Reading::check_line_end() {
  constexpr std::uint64_t kBlockBytes = 4096;  // A full disk, or a writer that is killed, stops at the end of one.
  if (input.line_was_ended() || input.line_number() == 1) return;
  if (input.offset() % kBlockBytes == 0) input.fail_cut_short("its last line");
  notes.push_back(fmt::format("line {} has no line end. If the file was cut there, its last number is wrong too",
                              input.line_number()));
}

void Reading::note_skipped_lines() {
  if (skipped_lines_ == 0) return;
  notes.push_back(skipped_lines_ == 1
                      ? fmt::format("skipped 1 line that is not in the {} format: line {}", format, first_skipped_line_)
                      : fmt::format("skipped {} lines that are not in the {} format; the first is line {}",
                                    skipped_lines_, format, first_skipped_line_));
}

std::string_view take_whole_line(std::string_view& rest, std::string_view head) {
  std::size_t size = std::min(rest.find('\n'), rest.size());
  size = std::min(rest.substr(0, size).find('\r'), size);
  const bool may_be_cut = size == rest.size() && head.size() >= kHeadBytes;
  const std::string_view line = rest.substr(0, may_be_cut ? 0 : size);
  rest.remove_prefix(std::min(size + 1, rest.size()));
  return line.substr(0, line.find_last_not_of(kSpaces) + 1);
}

std::vector<std::string_view> first_lines(std::string_view head) {
  constexpr std::size_t kEnough = 30;
  std::vector<std::string_view> lines;
  for (std::string_view rest = head; !rest.empty() && lines.size() < kEnough;) {
    const std::string_view line = take_whole_line(rest, head);
    if (!line.empty() && line != "#" && !line.starts_with("# ")) lines.push_back(line);
  }
  return lines;
}

bool names_type(std::string_view wanted, std::string_view type) {
  if (wanted.size() > type.size() || strncasecmp(wanted.data(), type.data(), wanted.size()) != 0) return false;
  return wanted.size() == type.size() || wanted.ends_with('/') || type[wanted.size()] == ':' ||
         type[wanted.size()] == '/';
}

void fail_unknown_type(const Reading& reading, std::span<const std::string> present) {
  throw Failure(printable(fmt::format("{} has no sample type or event '{}'. It has: {}", reading.input.name(),
                                      reading.options.sample_type, fmt::join(present, ", "))));
}

}  // namespace whyslow::formats
