#pragma once

#include <array>
#include <string_view>

#include "collectors/profile/capture.h"
#include "profilers/jvm/running.h"
#include "profilers/jvm/scope.h"

namespace whyslow::jvm {

// Puts the costs of a trace into the four profiles, with their labels and marker frames. It drops what lies outside the
// scope.
class CaptureWriter {
 public:
  CaptureWriter(const Trace& trace, Scope& scope) : trace_(trace), scope_(scope) {}

  struct Place {
    std::uint32_t thread = kNoThread;
    StackId stack{};  // In the trace.
    std::string_view phase;
  };

  void add_running(const StackCost& cost, std::string_view phase);
  void add_waiting(const Place& place, const Wait& wait, const Costs& costs);
  void add_lock_wait(const Place& place, const Wait& wait, double waited_ns);
  void add_allocation(const Place& place, const Allocation& allocation);
  void add_collection(const Place& place, const Costs& costs, double cpu_ns);
  void add_compiling(std::string_view phase, double cpu_ns);
  // Spans come in order of time, thread by thread. `wait` is null for one in which the thread ran.
  void add_span(const Place& place, const Wait* wait, Interval span);

  Captures finish();

 private:
  bool includes(const Place& place) { return place.thread == kNoThread || scope_.includes(place.thread, place.stack); }
  Sample sample_at(const Place& place, std::string_view marker = {});
  Sample labelled(Sample sample, std::string_view key, std::string_view value);
  void add(ProfileKind kind, Sample sample, const std::array<double, 3>& values);
  void add_time(Sample sample, std::string_view state, const Costs& costs, double cpu_ns);

  const Trace& trace_;
  Scope& scope_;
  // Until the end, because the profiles start as copies of the scope's stacks.
  using Sums = absl::flat_hash_map<std::pair<StackId, LabelsId>, std::array<double, 3>>;
  std::array<Sums, kProfileKinds.size()> sums_;
  absl::flat_hash_map<std::tuple<LabelsId, std::string_view, std::string_view>, LabelsId> labels_;
  std::vector<LockSummary> locks_;
  std::vector<ThreadTimeline> timeline_;
  std::uint32_t timeline_thread_ = kNoThread;
};

}  // namespace whyslow::jvm
