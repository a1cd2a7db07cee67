#include "collectors/formats/jfr.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/jfr_stacks.h"
#include "collectors/profile/capture.h"
#include "support/text.h"

namespace whyslow::formats {
namespace jfr {
namespace {

// What events add up to. The first that a file has is its default.
enum Column : std::size_t {
  executions,
  wall_ticks,
  cpu_time,
  tlab_bytes,
  tlab_events,
  sampled_bytes,
  sampled_events,
  lock_time,
  lock_waits,
  blocked_time,
  native_ticks,
  malloc_bytes,
  live_bytes,
  kColumns
};

std::array<SampleType, kColumns> column_types() {
  const SampleType allocation_events{"alloc_samples", "count"};
  return {SampleType{"cpu", "count"}, {"wall", "count"},      {"cpu_time", "nanoseconds"},
          sample_type::alloc_bytes,   allocation_events,      sample_type::alloc_bytes,
          allocation_events,          sample_type::lock_wait, sample_type::lock_waits,
          {"blocked", "nanoseconds"}, {"native", "count"},    {"malloc_space", "bytes"},
          sample_type::live_at_exit};
}

// Sums events, because the profile's sample types are known only at the end of the file.
class EventTally {
 public:
  explicit EventTally(Reading& reading) : reading_(reading) {}

  void read(const Chunk& chunk) {
    stacks_.emplace(reading_);
    thread_labels_.clear();
    lock_classes_.clear();
    const auto count_in = [this](Column column) { return [=, this](const Record& event) { add(event, column, 1); }; };
    const auto field_in = [this](Column column, std::string_view field) {
      return [=, this](const Record& event) { add(event, column, static_cast<double>(event.number(field))); };
    };
    const auto allocation = [this](Column bytes, Column events, std::string_view field) {
      return [=, this](const Record& event) { add(event, bytes, static_cast<double>(event.number(field)))[events]++; };
    };
    const auto locked = [this](const Record& event) { add(event, lock_time, event.duration_ns())[lock_waits]++; };
    const auto blocked = [this](const Record& event) { add(event, blocked_time, event.duration_ns()); };
    chunk.read_events({
        {"jdk.ExecutionSample", count_in(executions)},
        {"jdk.NativeMethodSample", count_in(native_ticks)},
        {"jdk.CPUTimeSample", [&](const Record& event) { add(event, cpu_time, event.duration_ns("samplingPeriod")); }},
        {"profiler.WallClockSample", field_in(wall_ticks, "samples")},
        {"jdk.ObjectAllocationInNewTLAB", allocation(tlab_bytes, tlab_events, "tlabSize")},
        {"jdk.ObjectAllocationOutsideTLAB", allocation(tlab_bytes, tlab_events, "allocationSize")},
        {"jdk.ObjectAllocationSample", allocation(sampled_bytes, sampled_events, "weight")},
        {"profiler.Malloc", field_in(malloc_bytes, "size")},
        {"profiler.LiveObject", field_in(live_bytes, "allocationSize")},
        {"jdk.JavaMonitorEnter", locked},
        {"profiler.NativeLock", locked},
        {"jdk.ThreadPark", [&](const Record& event) { parks_on_lock(event) ? locked(event) : blocked(event); }},
        {"jdk.JavaMonitorWait", blocked},
        {"jdk.ThreadSleep", blocked},
        {"jdk.FileRead", blocked},
        {"jdk.FileWrite", blocked},
        {"jdk.FileForce", blocked},
        {"jdk.SocketRead", blocked},
        {"jdk.SocketWrite", blocked},
        {"jdk.DataLoss", [&](const Record& event) { lost_bytes_ += static_cast<double>(event.number("amount")); }},
    });
  }

  void finish() {
    // Both kinds of event estimate the same allocations.
    if (present_[tlab_bytes]) present_[sampled_bytes] = false;
    present_[tlab_events] = present_[tlab_bytes];
    present_[sampled_events] = present_[sampled_bytes];
    present_[lock_waits] = present_[lock_time];
    const auto all_types = column_types();
    std::vector<SampleType> types;
    for (std::size_t column = 0; column < kColumns; ++column) {
      if (present_[column]) types.push_back(all_types[column]);
    }
    if (types.empty()) {
      reading_.notes.emplace_back("the recording has no samples, allocations or waits; enable jdk.ExecutionSample");
      types.push_back(all_types[executions]);
      present_[executions] = true;
    }
    reading_.profile.merge(Profile(types), {});
    if (reading_.options.keep_order) std::ranges::stable_sort(rows_, {}, &Row::time);
    std::vector<double> values;
    for (const Row& row : rows_) {
      values.clear();
      for (std::size_t column = 0; column < kColumns; ++column) {
        if (present_[column]) values.push_back(row.values[column]);
      }
      reading_.add(row.sample, values);
    }
    if (lost_bytes_ > 0) reading_.notes.push_back("the recorder lost " + format_bytes(lost_bytes_) + " of events");
  }

 private:
  using Values = std::array<double, kColumns>;
  struct Row {
    Sample sample;
    std::int64_t time = 0;
    Values values{};
  };

  Values& add(const Record& event, Column column, double value) {
    Sample sample{stacks_->of(event), labels_of(event)};
    if (sample.stack == StackId::root) sample.stack = reading_.profile.push({}, reading_.frame_named(kNoStack));
    std::size_t row = rows_.size();
    if (!reading_.options.keep_order)
      row = row_of_sample_.try_emplace({sample.stack, sample.labels}, row).first->second;
    if (row == rows_.size()) rows_.push_back({sample, event.start_ns()});
    present_[column] = true;
    rows_[row].values[column] += value;
    return rows_[row].values;
  }

  LabelsId labels_of(const Record& event) {
    const std::string_view field = event.number("sampledThread") != 0 ? "sampledThread" : "eventThread";
    const auto [entry, is_new] = thread_labels_.try_emplace(event.number(field));
    if (!is_new) return entry->second;
    const Record thread = event.record(field);
    entry->second = reading_.profile.with_label({}, label::thread, thread_name(thread));
    if (!reading_.options.thread.empty()) {
      const std::string id = std::to_string(thread.number("osThreadId"));
      entry->second = reading_.profile.with_label(entry->second, kThreadIdLabel, id);
    }
    return entry->second;
  }

  bool parks_on_lock(const Record& event) {
    const auto [entry, is_new] = lock_classes_.try_emplace(event.number("parkedClass"));
    if (is_new) entry->second = is_java_lock(class_name(event.record("parkedClass").text("name")));
    return entry->second;
  }

  Reading& reading_;
  std::vector<Row> rows_;
  absl::flat_hash_map<std::pair<StackId, LabelsId>, std::size_t> row_of_sample_;
  std::array<bool, kColumns> present_{};
  double lost_bytes_ = 0;
  // By the keys of the current chunk.
  std::optional<Stacks> stacks_;
  absl::flat_hash_map<std::uint64_t, LabelsId> thread_labels_;
  absl::flat_hash_map<std::uint64_t, bool> lock_classes_;
};

}  // namespace
}  // namespace jfr

bool is_jfr(std::string_view head) { return head.starts_with(jfr::kMagic); }

void read_jfr(Reading& reading) {
  reading.profile = Profile();
  jfr::EventTally tally(reading);
  while (!reading.input.at_end()) {
    const jfr::Chunk chunk(reading.input);
    tally.read(chunk);
    if (!chunk.finished() && !is_jfr(reading.input.peek(jfr::kMagic.size()))) {
      reading.notes.emplace_back("the recording was not finished, so its last second or so is missing");
      break;
    }
  }
  tally.finish();
}

bool is_java_lock(std::string_view class_name) {
  return class_name.starts_with("java.util.concurrent.Semaphore") ||
         (class_name.starts_with("java.util.concurrent.locks.") && !class_name.ends_with("$ConditionObject"));
}

}  // namespace whyslow::formats
