// perf.data: puts the records in the order of their times, and unwinds each sample as it passes.

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>

#include "collectors/formats/perf_processes.h"
#include "collectors/formats/perf_sample.h"
#include "collectors/formats/perf_threads.h"
#include "collectors/profile/capture.h"
#include "collectors/unwind/address_book.h"
#include "support/phrases.h"

namespace whyslow::formats {
namespace {

// Each CPU has its own ring, so a sample can precede the mapping that it lies in. A round has emptied every ring, so
// nothing after it is older than what the round before it saw.
class TimeOrder {
 public:
  void add(std::uint64_t time, const perf::Record& record) {
    waiting_.push_back({time, record.header, std::string(record.body)});
    latest_ = std::max(latest_, time);
    bytes_ += sizeof(Waiting) + record.body.size();
  }
  bool is_full() const { return bytes_ > kMostBytes; }

  template <typename Handler>
  void finish_round(Handler handle) {
    std::ranges::stable_sort(waiting_, {}, &Waiting::time);
    auto end = std::ranges::upper_bound(waiting_, std::exchange(safe_until_, latest_), {}, &Waiting::time);
    if (is_full()) end = std::max(end, waiting_.begin() + std::ssize(waiting_) / 2);
    for (const Waiting& record : std::span(waiting_.begin(), end)) {
      bytes_ -= sizeof(Waiting) + record.body.size();
      handle(perf::Record{record.header, record.body});
    }
    waiting_.erase(waiting_.begin(), end);
  }

 private:
  static constexpr std::size_t kMostBytes = 256 << 20;
  struct Waiting {
    std::uint64_t time;
    perf_event_header header;
    std::string body;
  };

  std::vector<Waiting> waiting_;
  std::size_t bytes_ = 0;
  std::uint64_t latest_ = 0;
  std::uint64_t safe_until_ = 0;
};

class PerfDataReader {
 public:
  explicit PerfDataReader(Reading& reading)
      : reading_(reading),
        profile_(reading.profile),
        file_(reading.input),
        processes_(reading, file_),
        roots_(reading) {}

  void read() {
    try {
      read_records();
    } catch (const perf::Fields::Overrun&) {
      reading_.input.fail("a record at or shortly before this place is damaged");
    }
    if (samples_.empty()) reading_.input.fail("the recording has no samples");
    profile_.set_default_type(std::ranges::find_if(samples_, [](auto count) { return count > 0; }) - samples_.begin());
    auto named = book_.name(profile_);
    profile_ = std::move(named.profile);
    reading_.notes.insert(reading_.notes.end(), named.notes.begin(), named.notes.end());
    write_notes();
  }

 private:
  void read_records() {
    constexpr std::uint32_t kDeferredCallChain = 22;  // The user half of an earlier sample's stack.
    TimeOrder order;
    const auto handle = [this](const perf::Record& record) {
      record.header.type == PERF_RECORD_SAMPLE ? add_sample(record) : processes_.apply(record);
    };
    while (const auto record = file_.next()) {
      const std::uint32_t type = record->header.type;
      if (type == PERF_RECORD_SAMPLE || type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
          type == PERF_RECORD_COMM || type == PERF_RECORD_FORK) {
        order.add(perf::time_of(file_, *record), *record);
      }
      if (type == kDeferredCallChain) reading_.input.fail("deferred call chains are not read. Use `perf script`.");
      if (type == PERF_RECORD_LOST) lost_ += perf::Fields(record->body).next<std::array<std::uint64_t, 2>>()[1];
      if (type == perf::kFinishedRound || order.is_full()) order.finish_round(handle);
    }
    order.finish_round(handle);
    order.finish_round(handle);
  }

  void start_profile() {
    std::vector<SampleType> types;
    for (const perf::Event& event : file_.events()) {
      const SampleType type = perf_sample_type(event_on_any_core(event.name, reading_.options.sample_type), true);
      // The dummy event carries only mappings.
      const bool has_own_type = !type.name.starts_with("dummy") && std::ranges::count(types, type) == 0;
      if (has_own_type || file_.events().size() == 1) types.push_back(type);
      type_of_event_.push_back(std::ranges::find(types, type) - types.begin());
    }
    profile_ = Profile(types);
    samples_.resize(types.size());
    utsname machine{};
    uname(&machine);
    is_foreign_ = !file_.architecture().empty() && file_.architecture() != machine.machine;
  }

  void add_sample(const perf::Record& record) {
    const perf::SampleFields sample = perf::parse_sample(file_, record.body);
    if (type_of_event_.empty()) start_profile();
    if (sample.event >= type_of_event_.size() || type_of_event_[sample.event] >= samples_.size()) {
      throw perf::Fields::Overrun{};
    }
    const unwind::AddressSpace& space = processes_.space_of(sample.pid);
    const bool in_kernel = (record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    read_call_chain(sample, space);
    const bool is_cut = !sample.user_registers.empty() && user_.frames.empty() && !unwind_user_stack(sample, space);
    if (user_.frames.empty() && !in_kernel) user_.frames.push_back(space.find_code(sample.ip));
    if (kernel_.empty() && in_kernel) kernel_.push_back(processes_.in_kernel(sample.ip));

    Sample place = roots_.root_of(processes_.thread_name(sample.tid), std::to_string(sample.tid));
    if (is_cut) place.stack = unwind::push_marker(profile_, place.stack, kTruncatedFrame);
    place.stack = book_.push(profile_, place.stack, user_.frames);
    if (!kernel_.empty()) {
      has_unnamed_kernel_ |= std::erase_if(kernel_, [](const auto& at) { return at.module == nullptr; }) > 0;
      place.stack =
          book_.push(profile_, unwind::push_marker(profile_, place.stack, kKernelFrame, kKernelFrame), kernel_);
    }
    const std::size_t type = type_of_event_[sample.event];
    values_.assign(samples_.size(), 0);
    values_[type] = static_cast<double>(sample.period);
    reading_.add(place, values_);
    ++samples_[type];
    cut_ += is_cut ? 1 : 0;
    note_modules();
  }

  void read_call_chain(const perf::SampleFields& sample, const unwind::AddressSpace& space) {
    user_.frames.clear();
    kernel_.clear();
    std::uint64_t context = PERF_CONTEXT_USER;
    std::uint64_t back_into_call = 0;
    for (perf::Fields chain(sample.call_chain); chain.size() > 0;) {
      const std::uint64_t address = chain.next();
      const bool is_mark = address >= PERF_CONTEXT_MAX;
      if (is_mark) {
        context = address;
      } else if (context == PERF_CONTEXT_USER) {
        user_.frames.push_back(space.find_code(address - back_into_call));
      } else if (context == PERF_CONTEXT_KERNEL) {
        kernel_.push_back(processes_.in_kernel(address - back_into_call));
      }
      back_into_call = is_mark ? 0 : 1;
    }
  }

  // Whether the stack is complete.
  bool unwind_user_stack(const perf::SampleFields& sample, const unwind::AddressSpace& space) {
    if (is_foreign_) {
      reading_.input.fail(
          fmt::format("these stacks can be unwound only on {}. Convert the file there.", file_.architecture()));
    }
    const std::uint64_t mask = file_.events()[sample.event].attributes.sample_regs_user;
    const unwind::Registers registers = unwind::from_perf_registers(mask, sample.user_registers.data());
    unwind::walk(space, registers, {.start = registers.sp(), .bytes = sample.user_stack}, user_);
    return user_.complete();
  }

  void note_modules() {
    const unwind::Module* previous = nullptr;
    for (const unwind::Location& frame : user_.frames) {
      if (std::exchange(previous, frame.module) != frame.module && seen_modules_.insert(frame.module).second) {
        modules_.push_back(frame.module);
      }
    }
  }

  void write_notes() {
    std::vector<std::string>& notes = reading_.notes;
    processes_.binaries().note_missing(modules_);
    if (has_unnamed_kernel_)
      notes.emplace_back("no names for kernel code: /proc/kallsyms is hidden, or is another kernel's");
    if (lost_ > 0) notes.push_back(fmt::format("perf lost {} while recording", count_of(lost_, "record")));
    if (cut_ > 0)
      notes.push_back(fmt::format("could not unwind {} to the end; see {}", count_of(cut_, "stack"), kTruncatedFrame));
    for (std::size_t type = 0; type < samples_.size() && reading_.options.sample_type.empty(); ++type) {
      if (type == profile_.default_type() || samples_[type] == 0) continue;
      notes.push_back(fmt::format("it also has {} of {}; read them with --event", count_of(samples_[type], "sample"),
                                  profile_.types()[type].name));
    }
  }

  Reading& reading_;
  Profile& profile_;
  perf::File file_;
  perf::Processes processes_;
  ThreadRoots roots_;
  unwind::AddressBook book_;
  std::vector<std::size_t> type_of_event_;
  std::vector<std::uint64_t> samples_;  // By sample type.
  std::vector<const unwind::Module*> modules_;
  absl::flat_hash_set<const unwind::Module*> seen_modules_;
  std::uint64_t lost_ = 0;
  std::uint64_t cut_ = 0;
  bool is_foreign_ = false;
  bool has_unnamed_kernel_ = false;

  unwind::CallStack user_;
  std::vector<unwind::Location> kernel_;
  std::vector<double> values_;
};

}  // namespace

bool is_perf_data(std::string_view head) { return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP"); }

void read_perf_data(Reading& reading) {
  // Each mapped binary stays open, and a recording of a whole machine has thousands.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  PerfDataReader(reading).read();
}

}  // namespace whyslow::formats
