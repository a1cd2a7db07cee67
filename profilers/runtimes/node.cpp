// V8's own profiler knows the functions that it inlined. Its samples are matched with whyslow's by thread and time.

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <csignal>
#include <numbers>
#include <thread>

#include "collectors/profile/languages.h"
#include "profilers/launch/variables.h"
#include "profilers/recording/clock.h"
#include "profilers/runtimes/runtimes.h"
#include "support/install_paths.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace whyslow::runtimes {
namespace {

// Scripts take no locks. Those of V8's and libuv's helper threads are contended on any busy machine, and by V8's
// profiler. What remains is of addons, and of other programs.
void leave_out_own_locks(Capture& capture) {
  const Profile& all = capture.profile;
  const auto is_wanted = [&](const Sample& sample) {
    bool is_of_node = false;
    for (const FrameId frame : all.frames_of(sample.stack)) {
      const std::string_view module = all.text(all.frame(frame).module);
      if (module.ends_with(".node")) return true;
      is_of_node |= module == languages::kNode || languages::interpreter_in(module) == languages::kNode;
    }
    return !is_of_node;
  };
  Profile kept(all.types(), all.default_type());
  kept.merge(all, {.keep = is_wanted});
  std::erase_if(capture.locks, [&](const LockSummary& lock) {
    return std::ranges::none_of(
        kept.samples(), [&](const Sample& sample) { return kept.label(sample.labels, label::lock) == lock.name; });
  });
  capture.profile = std::move(kept);
}

class Node : public Interpreter {
 public:
  explicit Node(const profilers::Request& request) : request_(request) { stacks = Profile({sample_type::alloc_bytes}); }

  std::string_view name() const override { return languages::kNode; }

  void prepare(launch::Command& command) override {
    // A sample of the heap costs some microseconds, and Node can allocate gigabytes a second.
    constexpr int kBytesBesideTime = 1 << 20, kBytesAlone = 64 << 10;
    const int bytes = measures_time(request_) ? kBytesBesideTime : kBytesAlone;
    command.environment["WHYSLOW_NODE"] = fmt::format("{} {} {} {}", 1'000'000 / request_.samples_per_second, bytes,
                                                      measures_time(request_), folder_.path().string());
    command.environment["NODE_OPTIONS"] =
        fmt::format(R"(--require="{}" {})", replace_all(replace_all(private_file_, "\\", "\\\\"), "\"", "\\\""),
                    launch::variable_of(command, "NODE_OPTIONS"));
    std::erase(command.unset, "NODE_OPTIONS");
  }

  std::optional<std::uint64_t> note_sample(const Moment& moment) override {
    if (!pids_.contains(moment.pid) && !has_started_script(moment)) return std::nullopt;
    pids_.insert(moment.pid);
    moments_.push_back(moment);
    return moments_.size() - 1;
  }

  void finish() override {
    stacks = Profile({sample_type::alloc_bytes});
    threads_.clear();
    lost_a_process_ = false;
    for (const pid_t pid : std::exchange(pids_, {})) {
      ask_if_running(pid);
      std::error_code unreadable;
      for (const fs::path& file : fs::directory_iterator(folder_of(pid), unreadable)) {
        const auto tid = parse_number<pid_t>(file.filename().string());
        if (!tid) continue;
        read_samples(read_file(file), threads_[*tid]);
        fs::remove(file);
      }
      lost_a_process_ |= !threads_.contains(pid);
    }
  }

  std::optional<ScriptStack> stack_of(std::uint64_t sample_number) const override {
    const Moment& moment = moments_[sample_number];
    const auto thread = threads_.find(moment.tid);
    if (thread == threads_.end()) return std::nullopt;
    const auto after = std::ranges::lower_bound(thread->second, moment.time, {}, &Seen::time);
    if (after == thread->second.begin() || after == thread->second.end()) return std::nullopt;
    const Seen& before = after[-1];
    const bool agree = stacks.node(before.stack).parent == stacks.node(after->stack).parent &&
                       function_of(before.stack) == function_of(after->stack);
    return ScriptStack{moment.time - before.time < after->time - moment.time ? before.stack : after->stack, agree};
  }

  // All but what Node called last: an addon, the C library or the kernel.
  std::size_t replaced_frames(const Profile& profile, std::span<const FrameId> native) const override {
    const auto is_node = [&](FrameId frame) {
      return languages::interpreter_in(profile.text(profile.frame(frame).module)) == name() ||
             profile.function(frame) == "[generated code]" || profile.function(frame) == kTruncatedFrame;
    };
    return native.rend() - std::find_if(native.rbegin(), native.rend(), is_node);
  }

  void complete(ProfileKind kind, Capture& capture) const override {
    if (lost_a_process_)
      capture.quality.notes.emplace_back(
          "a process of Node was killed or did not answer, so its functions are not visible");
    if (kind == ProfileKind::lock) leave_out_own_locks(capture);
    if (kind != ProfileKind::alloc) return;
    if (is_too_old_for_heap_) {
      capture.quality.unavailable = "Node shows its allocations only from version 20 on";
      capture.profile = Profile(capture.profile.types());
      return;
    }
    // V8 tells only bytes. Beside them, the counts and live memory of malloc alone would mislead.
    if (stacks.total() > capture.profile.total()) {
      Profile bytes(stacks.types());
      bytes.merge(capture.profile, {});
      capture.profile = std::move(bytes);
      capture.quality.backend = "v8";
    }
    capture.profile.merge(stacks, {});
  }

 private:
  struct Seen {
    std::uint64_t time;
    StackId stack;
  };

  fs::path folder_of(pid_t pid) const { return folder_ / std::to_string(pid); }

  // node.cjs makes its folder first. Most processes never do, so the answer is kept for as long as Node then needs to
  // start its profilers.
  bool has_started_script(const Moment& moment) {
    constexpr std::uint64_t kProfilerStartNs = 10'000'000;
    std::uint64_t& next_look = next_looks_[moment.pid];
    if (moment.time < next_look) return false;
    if (access(folder_of(moment.pid).c_str(), F_OK) == 0) return true;
    next_look = profilers::now_ns() + kProfilerStartNs;
    return false;
  }

  void ask_if_running(pid_t pid) {
    constexpr std::chrono::milliseconds kPatience(5000), kPause(2);
    const fs::path answer = folder_of(pid) / std::to_string(pid);
    const auto is_awaited = [&] { return !fs::exists(answer) && kill(pid, 0) == 0; };
    if (!is_awaited()) return;
    fs::create_directory(folder_of(pid) / fmt::format("ask{}", ++questions_));
    for (auto waited = kPause; waited < kPatience && is_awaited(); waited += kPause)
      std::this_thread::sleep_for(kPause);
  }

  StringId function_of(StackId stack) const { return stacks.frame(stacks.node(stack).frame).function; }

  // Line numbers move between revisions, so a name holds none.
  FrameId frame_of(std::string function, const std::string& file, std::uint32_t line, std::uint32_t start_line) {
    if (function == "(garbage collector)") function = kGcFrame;
    if (function == "(program)" || function == "(idle)") function = "[node]";
    if (function.empty()) function = '<' + (file.empty() ? "anonymous" : fs::path(file).filename().string()) + '>';
    if (file == private_file_) function = "[whyslow]";
    return stacks.intern(Frame{.function = stacks.intern(function),
                               .file = stacks.intern(file),
                               .module = stacks.intern(name()),
                               .line = line,
                               .start_line = start_line});
  }

  // V8 takes no stack during a collection, so collections go to the stacks that allocated, in proportion to their
  // bytes. `allocators` has the running total of those.
  void share_collections(std::vector<Seen>& seen, const std::map<double, StackId>& allocators) {
    double fraction = 0;
    for (Seen& sample : seen) {
      if (stacks.text(function_of(sample.stack)) != kGcFrame) continue;
      fraction = std::fmod(fraction + std::numbers::phi, 1);  // Spreads evenly, however few there are.
      const StackId allocator = allocators.lower_bound(fraction * allocators.rbegin()->first)->second;
      sample.stack = stacks.push(allocator, stacks.node(sample.stack).frame);
    }
  }

  void read_samples(const std::string& text, std::vector<Seen>& seen) {
    std::vector<StackId> of_frame{StackId::root};
    std::map<double, StackId> allocators;
    for (const std::string_view line : split(text, "\n")) {
      std::vector<std::string> fields;
      boost::split(fields, line, [](char letter) { return letter == '\t'; });
      const auto number = [&](size_t at) { return parse_number<std::uint64_t>(fields[at]).value_or(0); };
      const auto stack = [&](size_t at) { return number(at) < of_frame.size() ? of_frame[number(at)] : StackId::root; };
      if (fields[0] == "frame" && fields.size() == 7) {
        of_frame.push_back(stacks.push(stack(2), frame_of(fields[5], fields[6], number(3), number(4))));
      } else if (fields[0] == "heap" && fields.size() == 3) {
        stacks.add({stack(1)}, 0, static_cast<double>(number(2)));
        allocators.emplace((allocators.empty() ? 0 : allocators.rbegin()->first) + static_cast<double>(number(2)),
                           stack(1));
      } else if (fields[0] == "no-heap") {
        is_too_old_for_heap_ = true;
      } else if (fields[0] == "time" && fields.size() == 3 && stack(1) != StackId::root) {
        seen.push_back({number(2) * 1000, stack(1)});
      }
    }
    if (!allocators.empty()) share_collections(seen, allocators);
    std::ranges::sort(seen, {}, &Seen::time);
  }

  const profilers::Request& request_;
  TemporaryFolder folder_;
  std::string private_file_ = private_file("node.cjs");
  absl::flat_hash_set<pid_t> pids_;
  absl::flat_hash_map<pid_t, std::uint64_t> next_looks_;
  std::vector<Moment> moments_;
  absl::flat_hash_map<pid_t, std::vector<Seen>> threads_;
  bool lost_a_process_ = false;
  bool is_too_old_for_heap_ = false;
  int questions_ = 0;
};

}  // namespace

std::unique_ptr<Interpreter> make_node(const profilers::Request& request) { return std::make_unique<Node>(request); }

}  // namespace whyslow::runtimes
