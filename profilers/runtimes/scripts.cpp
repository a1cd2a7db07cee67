#include "profilers/runtimes/scripts.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/profile/languages.h"
#include "collectors/profile/pool.h"
#include "profilers/recording/target.h"
#include "support/text.h"

namespace whyslow::runtimes {
namespace {

// Copies samples to a new profile, with their scripts' frames.
class Splicer {
 public:
  Splicer(const Profile& native, std::span<const std::unique_ptr<Interpreter>> interpreters)
      : profile(native.types(), native.default_type()), native_(native), interpreters_(interpreters) {}

  Sample place(const Sample& sample) {
    LabelsId labels = LabelsId::none;
    for (const auto& [key, value] : native_.labels(sample.labels)) {
      if (native_.text(key) != profilers::kScriptLabel)
        labels = profile.with_label(labels, native_.text(key), native_.text(value));
    }
    const auto number = parse_number<std::uint64_t>(native_.label(sample.labels, profilers::kScriptLabel));
    const std::vector<FrameId> frames = native_.frames_of(sample.stack);
    if (!number) return {push(StackId::root, native_, frames), labels};
    const Interpreter* interpreter = interpreters_[*number % interpreters_.size()].get();
    const auto script = interpreter->stack_of(*number / interpreters_.size());
    if (!script) return {push(StackId::root, native_, frames), labels};

    const StackId stack = push(StackId::root, interpreter->stacks, interpreter->stacks.frames_of(script->stack));
    const auto called = std::span(frames).subspan(interpreter->replaced_frames(native_, frames));
    const std::string_view state = native_.label(sample.labels, label::state);
    const bool is_blocked = !state.empty() && state != "running";
    return {script->is_exact || is_blocked ? push(stack, native_, called) : stack, labels};
  }

  Profile profile;

 private:
  StackId push(StackId stack, const Profile& from, std::span<const FrameId> frames) {
    for (const FrameId frame : frames) {
      const auto [known, is_new] = imported_.try_emplace({&from, frame});
      if (is_new) known->second = profile.import(from, from.frame(frame));
      stack = profile.push(stack, known->second);
    }
    return stack;
  }

  const Profile& native_;
  std::span<const std::unique_ptr<Interpreter>> interpreters_;
  absl::flat_hash_map<std::pair<const Profile*, FrameId>, FrameId> imported_;
};

void splice(Capture& capture, std::span<const std::unique_ptr<Interpreter>> interpreters) {
  Splicer splicer(capture.profile, interpreters);
  std::vector<Sample> moved;
  for (const Sample& sample : capture.profile.samples()) {
    moved.push_back(splicer.place(sample));
    splicer.profile.add(moved.back(), capture.profile.values(moved.size() - 1));
  }
  capture.timeline = moved_timeline(capture, moved);
  capture.profile = std::move(splicer.profile);
}

// An interpreter that does most of the work, and that told nothing of its scripts.
void note_unseen_scripts(Capture& capture, std::span<Interpreter* const> seen, bool started_it) {
  constexpr double kLeastShare = 0.5;  // A shell that only starts the benchmark needs no mention.
  const Profile& profile = capture.profile;
  std::vector<std::string_view> of_frame, of_stack(profile.stack_count());
  for (std::size_t id = 0; id < profile.frame_count(); ++id) {
    const std::string_view module = profile.text(profile.frame(static_cast<FrameId>(id)).module);
    of_frame.push_back(languages::interpreter_in(module));
  }
  for (std::size_t id = 1; id < of_stack.size(); ++id) {
    const auto [parent, frame] = profile.node(static_cast<StackId>(id));
    of_stack[id] = of_frame[index(frame)].empty() ? of_stack[index(parent)] : of_frame[index(frame)];
  }
  std::map<std::string_view, double> costs;
  for (std::size_t at = 0; at < profile.samples().size(); ++at)
    costs[of_stack[index(profile.samples()[at].stack)]] += profile.value(at, 0);
  for (const auto& [interpreter, cost] : costs) {
    if (interpreter.empty() || std::ranges::count(seen, interpreter, &Interpreter::name) > 0 ||
        cost <= kLeastShare * profile.total(0))
      continue;
    capture.quality.notes.push_back(fmt::format(
        "the functions of the script that {} runs are not visible, only the interpreter's{}", interpreter,
        languages::is_script(interpreter) && !started_it ? "; they are in a command that whyslow starts" : ""));
  }
}

}  // namespace

Scripts::Scripts(const profilers::Request& request) {
  for (const Runtime& runtime : all()) {
    if (runtime.make_interpreter != nullptr) interpreters_.push_back(runtime.make_interpreter(request));
  }
  has_samples_.resize(interpreters_.size());
}

void Scripts::prepare(launch::Command& command) {
  started_it_ = true;
  for (const auto& interpreter : interpreters_) interpreter->prepare(command);
}

void Scripts::see(const profilers::AgentRecord& record) {
  for (const auto& interpreter : interpreters_) interpreter->see(record);
}

bool Scripts::needs_timer(pid_t pid) const {
  return std::ranges::any_of(interpreters_, [&](const auto& interpreter) { return interpreter->needs_timer(pid); });
}

std::string Scripts::label_for(const Moment& moment) {
  for (std::size_t at = 0; at < interpreters_.size(); ++at) {
    if (const auto number = interpreters_[at]->note_sample(moment)) {
      has_samples_[at] = true;
      return std::to_string(*number * interpreters_.size() + at);
    }
  }
  return {};
}

std::vector<Interpreter*> Scripts::finish_used_interpreters() {
  std::vector<Interpreter*> used;
  for (std::size_t at = 0; at < interpreters_.size(); ++at) {
    if (has_samples_[at]) used.emplace_back(interpreters_[at].get())->finish();
  }
  return used;
}

std::set<fs::path> Scripts::source_files() {
  std::set<fs::path> files;
  for (const Interpreter* interpreter : finish_used_interpreters()) {
    const Profile& stacks = interpreter->stacks;
    for (std::size_t id = 0; id < stacks.frame_count(); ++id) {
      const std::string_view file = stacks.text(stacks.frame(static_cast<FrameId>(id)).file);
      if (file.starts_with('/')) files.emplace(file);
    }
  }
  return files;
}

void Scripts::add_stacks(Captures& captures) {
  const std::vector<Interpreter*> used = finish_used_interpreters();
  for (auto& [kind, capture] : captures) {
    if (!capture.quality.unavailable.empty()) continue;
    if (!used.empty()) splice(capture, interpreters_);
    for (const Interpreter* interpreter : used) interpreter->complete(kind, capture);
    if (kind == ProfileKind::cpu || kind == ProfileKind::wall) note_unseen_scripts(capture, used, started_it_);
  }
}

}  // namespace whyslow::runtimes
