#include "profilers/gperftools/gperftools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/formats/formats.h"
#include "profilers/gperftools/preload/output.h"
#include "profilers/launch/variables.h"
#include "profilers/recording/clock.h"
#include "profilers/recording/servers.h"
#include "support/failure.h"
#include "support/install_paths.h"
#include "support/temporary_folder.h"

namespace whyslow::profilers {
namespace {

launch::Command under_gperftools(launch::Command command, ProfileKind kind, const fs::path& folder, int frequency) {
  const std::string library = kind == ProfileKind::cpu ? WHYSLOW_LIBPROFILER : WHYSLOW_LIBTCMALLOC;
  if (!fs::exists(library)) {
    throw Failure(fmt::format("--backend gperftools needs {}. Install it (on Debian: libgoogle-perftools4).", library));
  }
  const std::string own = preloadable_file(fmt::format("gperftools-{}.so", name_of(kind)));
  launch::prepend_to_variable(command, "LD_PRELOAD", fmt::format("{}:{}", library, own));
  command.environment[gperftools::kFolderVariable] = folder;
  command.environment["CPUPROFILE_FREQUENCY"] = std::to_string(frequency);
  command.environment["TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD"] = std::to_string(INT64_MAX);  // It prints a line.
  // These would start a second profiler, which writes into the user's folders.
  for (const char* name : {"CPUPROFILE", "CPUPROFILE_REALTIME", "CPUPROFILE_PER_THREAD_TIMERS",
                           "CPUPROFILE_TIMER_SIGNAL", "CPUPROFILESIGNAL", "HEAPPROFILE", "HEAPCHECK"}) {
    command.environment.erase(name);
    command.unset.emplace_back(name);
  }
  return command;
}

// Adds one process's samples. Stacks that reached the limit get a root that says so.
void add_process(Capture& capture, Profile process, const std::string& name) {
  std::vector<int> depths(process.stack_count());
  for (std::size_t id = 1; id < depths.size(); ++id) {
    const StackNode& node = process.node(StackId(id));
    depths[id] = depths[index(node.parent)] + (process.frame(node.frame).inlined ? 0 : 1);
  }
  constexpr int kProfilersOwnFrames = 4;
  const auto is_cut = [&](const Sample& sample) {
    return index(sample.stack) < depths.size() &&
           depths[index(sample.stack)] >= gperftools::kDeepestStack - kProfilersOwnFrames;
  };
  const auto counts = process.find_type("samples");
  if (counts) capture.quality.samples += std::llround(process.total(*counts));
  for (std::size_t at = 0, count = process.samples().size(); at < count; ++at) {
    if (!is_cut(process.samples()[at])) continue;
    StackId stack = process.push(StackId::root, process.intern(Frame{process.intern(kTruncatedFrame)}));
    for (const FrameId frame : process.frames_of(process.samples()[at].stack)) stack = process.push(stack, frame);
    for (std::size_t type = 0; type < process.types().size(); ++type)
      process.add({stack}, type, process.value(at, type));
    capture.quality.cut_stacks += counts ? std::llround(process.value(at, *counts)) : 1;
  }
  capture.profile.merge(process, {.labels = {{std::string(label::process), name}}, .keep = std::not_fn(is_cut)});
}

// Returns how many processes left a profile that is not whole.
int add_processes(Capture& capture, ProfileKind kind, const fs::path& folder) {
  int unfinished = 0;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != gperftools::kSamplesExtension) continue;
    std::string bytes = read_file(file);
    if (kind == ProfileKind::alloc) {
      capture.quality.samples += std::ranges::count(bytes, '\n');
      const auto maps = try_read_file(fs::path(file).replace_extension(gperftools::kMapsExtension));
      bytes =
          fmt::format("heap profile: 0: 0 [1: 1] @ heapprofile\n{}\nMAPPED_LIBRARIES:\n{}", bytes, maps.value_or(""));
    }
    const std::string stem = file.stem();
    const std::string name = stem.substr(stem.find('.', stem.find('.') + 1) + 1);
    try {
      add_process(capture, formats::parse_profile(bytes, name).profile, name);
    } catch (const Failure&) {
      ++unfinished;
    }
  }
  return unfinished;
}

// The timer is one for all threads, and a signal that is blocked or still pending is not sent again.
void reconcile_with_cpu_time(Capture& capture, const launch::Usage& usage, double period_ns) {
  const double used_ns = usage.user_ns + usage.system_ns;
  const double missing_ns = used_ns - capture.profile.total();
  if (missing_ns < 1) return;
  Profile& profile = capture.profile;
  profile.add({profile.push(StackId::root, profile.intern(Frame{profile.intern(kUnsampledFrame)}))}, 0, missing_ns);
  constexpr double kPeriodsOfStartUp = 8;
  if (missing_ns < used_ns / 10 || missing_ns < kPeriodsOfStartUp * period_ns) return;
  capture.quality.lost_samples = std::llround(missing_ns / period_ns);
  const std::string reasons =
      "it misses programs that use or block SIGPROF, processes that are killed, and some of the time of many threads";
  if (capture.quality.samples == 0) {
    capture.quality.unavailable = "gperftools took no samples: " + reasons + ". Use the default backend";
  } else {
    capture.quality.notes.push_back(
        fmt::format("gperftools lost {:.0f}% of the CPU time: {}", 100 * missing_ns / used_ns, reasons));
  }
}

}  // namespace

Recording record_with_gperftools(const Request& request) {
  if (!request.event.empty()) throw Failure("--event needs perf_event, so it cannot go with --backend gperftools");
  const ProfileKind kind = request.kinds.contains(ProfileKind::cpu) ? ProfileKind::cpu : ProfileKind::alloc;
  // libprofiler believes the rate that it is given, but its timer fires once in a kernel tick at most.
  const int frequency = std::min<int>(request.samples_per_second, std::lround(1e9 / kernel_tick_ns()));
  const TemporaryFolder folder;
  Recording recording{run_beside_servers(request, under_gperftools(request.command, kind, folder.path(), frequency))};

  const auto types = kind == ProfileKind::cpu ? std::vector{sample_type::cpu}
                                              : std::vector{sample_type::alloc_bytes, sample_type::alloc_count};
  Capture& capture = recording.captures[kind] = {Profile(types), {.backend = "gperftools"}};
  CaptureQuality& quality = capture.quality;
  if (const int unfinished = add_processes(capture, kind, folder.path()); unfinished > 0) {
    quality.notes.push_back(fmt::format("gperftools lost the samples of {} {} that did not end in order", unfinished,
                                        unfinished == 1 ? "process" : "processes"));
  }
  if (kind == ProfileKind::cpu) reconcile_with_cpu_time(capture, recording.outcome.usage, 1e9 / frequency);
  if (kind == ProfileKind::alloc)
    quality.notes.emplace_back("tcmalloc replaced the program's allocator; totals are estimates");
  if (request.phase_at || request.follow_cpu_clock_reads) {
    quality.notes.emplace_back("gperftools keeps no times, so this profile covers the whole process");
  }
  if (fs::is_empty(folder.path())) {
    quality.unavailable = "gperftools could not enter the program: static and set-user-id programs do not load it";
  } else if (kind == ProfileKind::alloc && quality.samples == 0) {
    quality.unavailable = "tcmalloc saw next to no allocations: the program makes none, or has an allocator of its own";
  }
  if (!quality.unavailable.empty()) capture.profile = Profile(types);
  add_servers(request, recording.captures);
  return recording;
}

}  // namespace whyslow::profilers
