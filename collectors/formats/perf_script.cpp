// The text of `perf script`: a line for each sample, then its frames, leaf first.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "collectors/formats/limits.h"
#include "collectors/formats/numbers.h"
#include "collectors/formats/perf_script_lines.h"
#include "collectors/formats/perf_threads.h"
#include "collectors/formats/reader.h"
#include "collectors/formats/stack_memo.h"
#include "collectors/profile/capture.h"
#include "support/phrases.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

using perf_script::FrameLine;
using perf_script::SampleLine;

class PerfScriptReader {
 public:
  explicit PerfScriptReader(Reading& reading) : reading_(reading), profile_(reading.profile), roots_(reading) {}

  void read() {
    bool ends_in_blank = false;
    bool has_blank_lines = false;
    while (const auto line = reading_.input.next_line()) {
      ends_in_blank = line->empty();
      has_blank_lines |= ends_in_blank && in_sample_;
      if (ends_in_blank) continue;
      const bool is_leaf = in_sample_ && wanted_ && frames_.empty();
      read_line(*line);
      if (is_leaf && frames_.size() == 1) recall_callers();
      if (frames_.size() > limit::kStackDepth) reading_.check_depth(frames_.size());
    }
    if (has_blank_lines && !ends_in_blank && in_sample_ && wanted_) check_last_stack();
    finish_sample();
    note_early_end();
    std::vector<std::string> others;
    for (const auto& [event, count] : left_out_) {
      others.push_back(event);
      reading_.notes.push_back(
          fmt::format("left out {} of {}; read them with --event", count_of(count, "sample"), event));
    }
    if (profile_.types().empty()) fail_unknown_type(reading_, others);
  }

 private:
  using KnownLines = absl::flat_hash_map<TextKey, FrameId>;
  static constexpr std::size_t kMostKnownLines = 400'000;

  void read_line(std::string_view line) {
    if (in_sample_ && is_blank(line.front())) {
      if (!wanted_ && line.front() == '\t') return;
      if (const auto known = known_lines_.find(TextKey(line)); known != known_lines_.end()) {
        return frames_.push_back(known->second);
      }
    }
    read_new_line(line);
  }

  // Leaves vary from sample to sample, and their callers much less. So the lines after the leaf are looked up as one.
  void recall_callers() {
    const Input::Paragraph callers = reading_.input.peek_paragraph();
    if (callers.lines == 0) return;
    const TextKey key(callers.text, root_.stack);
    if (const auto known = known_callers_.find(key); known != known_callers_.end()) {
      root_.stack = known->second;
      reading_.input.skip(callers);
    } else {
      new_callers_ = {key, callers.lines};
    }
  }

  void read_new_line(std::string_view line) {
    constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
    if (contains(line, "\x1b") || contains(line, kNoBreakSpace)) {  // Copied from a terminal or a web page.
      const std::string plain = replace_all(printable(line), kNoBreakSpace, " ");
      if (!trim(plain).empty()) read_plain_line(plain.substr(0, plain.find_last_not_of(' ') + 1));
    } else {
      read_plain_line(line);
    }
  }

  void read_plain_line(std::string_view line) {
    if (line.front() == '#' && (line.size() == 1 || is_blank(line[1]))) return read_comment(line);
    if (perf_script::is_machine_state(line)) return;
    const bool is_frame = in_sample_ && line.front() == '\t';
    const auto sample = perf_script::parse_sample_line(is_frame ? std::string_view() : line);
    if (!reading_.input.line_was_ended()) check_last_line(line, sample);
    if (sample && (sample->is_certain || (!is_blank(line.front()) && !has_certain_lines_)))
      return start_sample(*sample);
    if (!in_sample_) return reading_.skip_line();
    if (!wanted_ || add_frame(line) || (is_blank(line.front()) && add_source_line(trim(line)))) return;
    reading_.skip_line();
    // The line of a sample may be what was damaged, and its frames must not join the sample before it.
    if (!is_blank(line.front())) finish_sample();
  }

  // `perf script --header` gives the times between which it recorded.
  void read_comment(std::string_view line) {
    const auto time = parse_number<double>(trim(line.substr(line.rfind(':') + 1)));
    if (line.starts_with("# time of first sample")) recording_start_ = time.value_or(0);
    if (line.starts_with("# time of last sample")) recording_end_ = time.value_or(0);
  }

  // Only a note, since a filter such as --tid leaves the same trace. With --reltime the times cannot be compared.
  void note_early_end() {
    constexpr double kPrintedResolution = 2e-6;
    if (latest_time_ == 0 || latest_time_ < recording_start_ || latest_time_ > recording_end_ - kPrintedResolution)
      return;
    reading_.notes.push_back(
        fmt::format("the samples end {} before the recording did: the file was cut short or filtered",
                    format_duration(1e9 * (recording_end_ - latest_time_))));
  }

  void check_last_line(std::string_view line, const std::optional<SampleLine>& sample) const {
    const bool is_whole = !has_modules_ || line.ends_with(')') || (sample && line.ends_with(':')) || has_source_lines_;
    if (!is_whole) reading_.input.fail_cut_short("a sample");
  }

  // perf ends each stack with an empty line, which an editor may drop. But a stack that stops at a frame that always
  // had callers was cut.
  void check_last_stack() {
    bool is_outermost = false;
    bool has_caller = frames_.empty() && only_frame_.empty() && profile_.stack_count() > 2;
    for (std::size_t id = 1; id < profile_.stack_count() && !frames_.empty(); ++id) {
      const StackNode& node = profile_.node(static_cast<StackId>(id));
      if (profile_.frame(node.frame).function != profile_.frame(frames_.back()).function) continue;
      const bool is_below_thread =
          node.parent == StackId::root ||
          profile_.text(profile_.frame(profile_.node(node.parent).frame).module) == kThreadModule;
      (is_below_thread ? is_outermost : has_caller) = true;
    }
    if (has_caller && !is_outermost) reading_.input.fail_cut_short("a stack");
  }

  void start_sample(const SampleLine& line) {
    finish_sample();
    in_sample_ = true;
    has_certain_lines_ |= line.is_certain;
    if (recording_end_ > 0) latest_time_ = std::max(latest_time_, parse_number<double>(line.time).value_or(0));
    wanted_ = !line.event.starts_with("PERF_RECORD_") && is_wanted(line);
    if (!wanted_) return;
    weight_ = static_cast<double>(line.period.value_or(1));
    root_ = roots_.root_of(line.thread, line.thread_id);
    only_frame_.assign(line.rest);
  }

  // Events do not add up, so one is read: the first, unless the user names another.
  bool is_wanted(const SampleLine& line) {
    if (!profile_.types().empty() && line.event == profile_.types().front().name) return true;
    const std::string& asked = reading_.options.sample_type;
    const std::string event = line.event.empty() ? "samples" : event_on_any_core(line.event, asked);
    if (profile_.types().empty() && (asked.empty() || names_type(asked, event))) {
      profile_ = Profile({perf_sample_type(event, line.period.has_value())});
    }
    if (!profile_.types().empty() && event == profile_.types().front().name) return true;
    ++left_out_[event];
    if (left_out_.size() > limit::kSampleTypes) {
      reading_.input.fail(fmt::format("there are more events than the limit of {}", limit::kSampleTypes));
    }
    return false;
  }

  bool add_frame(std::string_view text) {
    const auto line = perf_script::parse_frame_line(text);
    if (!line) return false;
    frames_.push_back(profile_.intern(frame_of(*line)));
    has_modules_ |= !line->module.empty();
    remember(known_lines_, text);
    return true;
  }

  void remember(KnownLines& known, std::string_view text) const {
    if (known.size() == kMostKnownLines) known.clear();
    known.emplace(TextKey(text), frames_.back());
  }

  Frame frame_of(const FrameLine& line) {
    const bool inlined = line.module == "inlined";
    const std::string_view module = inlined || line.module == "[unknown]" ? "" : line.module;
    Frame frame{.module = profile_.intern(line.in_kernel ? kKernelFrame : module), .inlined = inlined};
    if (!line.symbol.empty() && line.symbol != "[unknown]") {
      frame.function = profile_.intern(line.symbol);
    } else {
      const std::string_view file = trim(module.substr(module.rfind('/') + 1), "[]");
      frame.function = profile_.intern(fmt::format("[{}]", file.empty() ? "unknown" : file));
    }
    return frame;
  }

  // With -F +srcline, "FILE:LINE" or "MODULE[ADDRESS]" follows each frame.
  bool add_source_line(std::string_view text) {
    constexpr std::string_view kInlined = " (inlined)";
    const bool inlined = text.ends_with(kInlined);
    if (inlined) text.remove_suffix(kInlined.size());
    const std::size_t colon = text.rfind(':');
    const auto number = parse_number<std::uint32_t>(colon == std::string_view::npos ? "" : text.substr(colon + 1));
    if (!number && !text.ends_with(']')) return false;
    has_source_lines_ = true;
    if (frames_.empty()) add_only_frame();
    if (frames_.empty() || number.value_or(0) == 0) return true;
    Frame frame = profile_.frame(frames_.back());
    frame.file = profile_.intern(text.substr(0, colon));
    frame.line = number.value_or(0);
    frame.inlined |= inlined;
    frames_.back() = profile_.intern(frame);
    return true;
  }

  void add_only_frame() {
    if (const auto known = known_rests_.find(TextKey(only_frame_)); known != known_rests_.end()) {
      return frames_.push_back(known->second);
    }
    const std::string_view text = perf_script::frame_text_in(only_frame_);
    const auto line = perf_script::parse_frame_line(text);
    // A tracepoint's fields may start with a number.
    if (!line || (text.size() == only_frame_.size() && line->module.empty())) return;
    frames_.push_back(profile_.intern(frame_of(*line)));
    has_modules_ |= !line->module.empty();
    remember(known_rests_, only_frame_);
  }

  void finish_sample() {
    if (in_sample_ && wanted_) {
      if (frames_.empty()) add_only_frame();
      reading_.check_depth(frames_.size());
      StackId stack = root_.stack;
      for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) stack = profile_.push(stack, *frame);
      reading_.add({stack, root_.labels}, weight_);
      if (new_callers_ && new_callers_->second + 1 == frames_.size()) {
        known_callers_.emplace(new_callers_->first, profile_.node(stack).parent);
      }
    }
    new_callers_.reset();
    frames_.clear();
    in_sample_ = false;
  }

  Reading& reading_;
  Profile& profile_;
  ThreadRoots roots_;
  // Most lines have been seen before, and are not parsed again.
  KnownLines known_lines_;
  KnownLines known_rests_;
  StackMemo known_callers_;
  std::map<std::string, std::uint64_t> left_out_;
  bool has_certain_lines_ = false;
  bool has_modules_ = false;
  bool has_source_lines_ = false;
  double recording_start_ = 0;
  double recording_end_ = 0;
  double latest_time_ = 0;

  bool in_sample_ = false;
  bool wanted_ = false;
  double weight_ = 0;
  Sample root_;
  std::string only_frame_;
  std::vector<FrameId> frames_;
  std::optional<std::pair<TextKey, std::size_t>> new_callers_;  // With their number.
};

}  // namespace

bool is_perf_script(std::string_view head) {
  bool after_sample = false;
  for (const std::string_view line : first_lines(head)) {
    if (line.starts_with('#')) continue;
    const auto sample = perf_script::parse_sample_line(line);
    // A folded stack ends in a count, and so may the fields of a tracepoint such as "raw_syscalls:sys_exit".
    const bool is_tracepoint = sample && contains(sample->event, ":") && !contains(line, ";");
    const bool could_be_folded = !is_tracepoint && parse_number<double>(line.substr(line.find_last_of(" \t") + 1));
    const bool is_frame = after_sample && is_blank(line.front()) && perf_script::parse_frame_line(line);
    if (!could_be_folded && (is_frame || (sample && sample->is_certain))) return true;
    after_sample = sample.has_value();
  }
  return false;
}

void read_perf_script(Reading& reading) { PerfScriptReader(reading).read(); }

}  // namespace whyslow::formats
