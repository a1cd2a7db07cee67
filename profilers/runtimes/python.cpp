// CPython's tracebacks come through the agent: one just before each of its samples, and one after each wait.

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "collectors/profile/languages.h"
#include "profilers/launch/variables.h"
#include "profilers/runtimes/python_traceback.h"
#include "profilers/runtimes/runtimes.h"
#include "support/words.h"

namespace whyslow::runtimes {
namespace {

// An int or a float. Any string, tuple or instance is larger.
constexpr std::uint64_t kLargestNumberBytes = 32;
constexpr std::string_view kTinyBlockFrame = "[up to 32 bytes]";

// Each step of arithmetic makes a number. Counted as allocations, they would make all computing look like allocating.
void leave_out_numbers(Profile& profile) {
  const auto is_marker = [&](FrameId frame) { return profile.function(frame) == kTinyBlockFrame; };
  const auto is_extension = [&](FrameId frame) {
    const std::string_view module = profile.text(profile.frame(frame).module);
    return module.starts_with('/') && languages::interpreter_in(module).empty();
  };
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    const std::vector<FrameId> frames = profile.frames_of(profile.samples()[at].stack);
    if (std::ranges::none_of(frames, is_marker) || std::ranges::any_of(frames, is_extension)) continue;
    for (const SampleType& counted : {sample_type::alloc_bytes, sample_type::alloc_count}) {
      if (const auto type = profile.find_type(counted.name))
        profile.add(profile.samples()[at], *type, -profile.value(at, *type));
    }
  }
}

class Python : public Interpreter {
 public:
  explicit Python(const profilers::Request& request) : sees_small_objects_(!measures_time(request)) {}

  std::string_view name() const override { return languages::kPython; }

  void prepare(launch::Command& command) override {
    if (sees_small_objects_) command.environment["PYTHONMALLOC"] = "malloc";
    // Its trampolines hide the interpreter's frames from the unwinder, and it leaves files behind.
    if (!launch::variable_of(command, "PYTHONPERFSUPPORT").empty()) command.environment["PYTHONPERFSUPPORT"] = "0";
  }

  void see(const profilers::AgentRecord& record) override {
    using enum agent::RecordKind;
    if (record.kind == started) pids_.erase(record.pid);
    if (record.kind == traceback || record.kind == traceback_after_wait) pids_.insert(record.pid);
    if (!pids_.contains(record.pid)) return;
    Thread& thread = threads_[record.tid];
    if (record.kind == traceback) {
      thread.next_sample = number_of(record.payload);
    } else if (record.kind == traceback_after_wait) {
      end_waits(thread, record);
    } else {
      thread.this_sample = std::exchange(thread.next_sample, std::nullopt);
      thread.this_time = record.time;
      const bool is_tiny = record.kind == allocated && record.amount <= kLargestNumberBytes;
      if (thread.this_sample && is_tiny && sees_small_objects_) thread.this_sample = as_tiny_block(*thread.this_sample);
    }
  }

  bool needs_timer(pid_t pid) const override { return pids_.contains(pid); }

  std::optional<std::uint64_t> note_sample(const Moment& moment) override {
    if (!pids_.contains(moment.pid)) return std::nullopt;
    Thread& thread = threads_[moment.tid];
    if (moment.time == thread.this_time) return thread.this_sample;
    thread.waits.emplace_back(moment.time, samples_.size());
    samples_.emplace_back();
    return samples_.size() - 1;
  }

  void finish() override {}

  std::optional<ScriptStack> stack_of(std::uint64_t sample_number) const override {
    const StackId stack = samples_[sample_number];
    return stack == StackId::root ? std::nullopt : std::optional(ScriptStack{stack});
  }

  // All up to the innermost run of the bytecode loop, with the code that was inlined into it.
  std::size_t replaced_frames(const Profile& profile, std::span<const FrameId> native) const override {
    const auto is_loop = [&](FrameId frame) {
      return starts_with_any(profile.function(frame), {"_PyEval_EvalFrameDefault", "_TAIL_CALL_"});
    };
    auto called = std::find_if(native.rbegin(), native.rend(), is_loop).base();
    const auto is_part_of_loop = [&](FrameId id) {
      const Frame& frame = profile.frame(id);
      const bool is_unnamed = profile.function(id).starts_with('[');
      return frame.inlined || (is_unnamed && languages::interpreter_in(profile.text(frame.module)) == name()) ||
             profile.function(id) == kTruncatedFrame;
    };
    return std::find_if_not(called, native.end(), is_part_of_loop) - native.begin();
  }

  void complete(ProfileKind kind, Capture& capture) const override {
    if (kind != ProfileKind::alloc) return;
    capture.quality.backend = "python";
    if (sees_small_objects_) return leave_out_numbers(capture.profile);
    capture.quality.notes.emplace_back("Python's objects of up to 512 bytes are seen only with --kind alloc alone");
  }

 private:
  struct Thread {
    std::optional<std::uint64_t> next_sample, this_sample;
    std::uint64_t this_time = 0;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> waits;  // Times and numbers of samples that lack a stack yet.
  };

  // Equal tracebacks share a number, so that memory follows distinct stacks.
  std::uint64_t number_of(std::string_view traceback) {
    const auto [known, is_new] = numbers_.try_emplace(std::hash<std::string_view>()(traceback), samples_.size());
    if (is_new) samples_.push_back(reader_.read(traceback, stacks));
    return known->second;
  }

  std::uint64_t as_tiny_block(std::uint64_t number) {
    const auto [known, is_new] = tiny_blocks_.try_emplace(number, samples_.size());
    if (is_new)
      samples_.push_back(
          stacks.push(samples_[number], stacks.intern(Frame{.function = stacks.intern(kTinyBlockFrame)})));
    return known->second;
  }

  void end_waits(Thread& thread, const profilers::AgentRecord& record) {
    std::erase_if(thread.waits, [&](const auto& wait) {
      if (wait.first > record.time) return false;
      const std::uint64_t number = number_of(record.payload);
      samples_[wait.second] = samples_[number];
      return true;
    });
  }

  bool sees_small_objects_;
  TracebackReader reader_;
  absl::flat_hash_set<pid_t> pids_;
  absl::flat_hash_map<pid_t, Thread> threads_;
  absl::flat_hash_map<std::size_t, std::uint64_t> numbers_, tiny_blocks_;
  std::vector<StackId> samples_;
};

}  // namespace

std::unique_ptr<Interpreter> make_python(const profilers::Request& request) {
  return std::make_unique<Python>(request);
}

}  // namespace whyslow::runtimes
