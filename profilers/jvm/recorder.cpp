#include "profilers/jvm/recorder.h"

#include <fmt/core.h>

#include <chrono>
#include <fstream>

#include "profilers/recording/servers.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

using profilers::ClientStretch;
using profilers::Excerpt;

constexpr std::string_view kBackendName = "jfr";
constexpr double kShortestDumpPeriodMs = 10;  // The least that HotSpot allows.
constexpr double kMostDumps = 2000;
constexpr std::uint64_t kFewLostSamples = 50;

double sampling_period_ns(const profilers::Request& request) {
  return 1e6 * std::max(1, 1000 / request.samples_per_second);
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries{fs::directory_iterator(folder), fs::directory_iterator()};
  std::ranges::sort(entries);
  return entries;
}

// A chunk's header has its start at this place, with the high byte first.
std::string start_time_bytes(const fs::path& recording) {
  std::string bytes(8, '\0');
  std::ifstream(recording).seekg(32).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

void keep_recording(const fs::path& recording, const fs::path& folder) {
  fs::create_directories(folder);
  fs::path kept = folder / "recording.jfr";
  for (int number = 2; fs::exists(kept); ++number) kept = folder / fmt::format("recording-{}.jfr", number);
  fs::copy_file(recording, kept);
}

template <typename Clock>
std::int64_t now_on() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

bool waits_much_on_sockets(const Profile& wall) {
  const std::size_t elapsed = wall.find_type(sample_type::elapsed.name).value_or(0);
  double waited = 0;
  for (std::size_t at = 0; at < wall.samples().size(); ++at) {
    if (wall.label(wall.samples()[at].labels, label::state) == name_of(Wait::State::socket))
      waited += wall.value(at, elapsed);
  }
  return waited > profilers::kNotableWait * wall.total(elapsed);
}

void keep_excerpt(const Excerpt& excerpt, std::int64_t monotonic_origin, Trace& trace) {
  const auto in_trace = [&](std::uint64_t time) {
    return static_cast<double>(static_cast<std::int64_t>(time) - monotonic_origin);
  };
  trace.program = {in_trace(excerpt.start), std::min(trace.program.end, in_trace(excerpt.end))};
  if (!excerpt.client) return;
  trace.client_waits.emplace();
  for (const ClientStretch& stretch : *excerpt.client)
    trace.client_waits->push_back({{in_trace(stretch.start), in_trace(stretch.end)}, stretch.waiting});
}

}  // namespace

std::vector<std::string> options_for_sampling() {
  std::vector<std::string> options{"-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                                   "-XX:CompileCommand=quiet"};
  // The recorder's start-up would fill the compilers' queues, and keep the program's own methods waiting.
  for (const char* package :
       {"jdk.jfr.internal", "jdk.internal.org.objectweb.asm", "jdk.internal.classfile", "jdk.internal.util.xml"}) {
    options.push_back(fmt::format("-XX:CompileCommand=exclude,{}.*::*", package));
  }
  return options;
}

// Only these events are recorded. The JDK's own settings would add environment variables, system properties and the
// command lines of other processes.
std::string recorder_settings(const profilers::Request& request) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration version=\"2.0\" label=\"whyslow\">\n";
  const auto enable = [&](std::initializer_list<std::string_view> events,
                          const std::map<std::string, std::string>& settings) {
    for (const std::string_view event : events) {
      text += fmt::format(R"(<event name="jdk.{}"><setting name="enabled">true</setting>)", event);
      for (const auto& [name, value] : settings) text += fmt::format(R"(<setting name="{}">{}</setting>)", name, value);
      text += "</event>\n";
    }
  };
  const double dump_period_ms = std::max(kShortestDumpPeriodMs, request.expected_ns / 1e6 / kMostDumps);
  enable({"ExecutionSample", "NativeMethodSample"},
         {{"period", fmt::format("{:.0f} ms", sampling_period_ns(request) / 1e6)}});
  enable({"ThreadDump"}, {{"period", fmt::format("{:.0f} ms", dump_period_ms)}});
  // A thread cannot go to sleep and wake again in much less than this.
  enable({"JavaMonitorEnter", "JavaMonitorWait", "ThreadPark", "ThreadSleep", "SystemGC", "ZAllocationStall"},
         {{"stackTrace", "true"}, {"threshold", "5 us"}});
  enable({"ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB"}, {{"stackTrace", "true"}});
  enable({"GarbageCollection", "GCPhasePause", "Compilation"}, {{"threshold", "0 ms"}});
  enable({"CompilerInlining", "ThreadStart", "ThreadEnd", "Shutdown", "DataLoss"}, {{"stackTrace", "false"}});
  return text + "</configuration>\n";
}

void join_chunks(const fs::path& chunks, const fs::path& recording) {
  std::vector<fs::path> files = sorted_entries(chunks);
  std::ranges::stable_sort(files, {}, start_time_bytes);
  std::ofstream joined(recording);
  for (const fs::path& file : files) joined << std::ifstream(file).rdbuf();
}

FlightRecorder::FlightRecorder(const profilers::Request& request) : request_(request) {
  if (!request.leaves_choice_of_profiler()) {
    throw Failure("a JVM is profiled by Flight Recorder, so --backend and --event do not apply: leave them out");
  }
  write_file(folder_ / "settings.jfc", recorder_settings(request));
  fs::create_directory(folder_ / "finished");
  fs::create_directory(folder_ / "chunks");
}

std::vector<std::string> FlightRecorder::jvm_options() const {
  const std::string folder = folder_.path();
  std::vector<std::string> options = options_for_sampling();
  options.insert(
      options.end(),
      {"-Xlog:jfr*=error",
       fmt::format(R"(-XX:FlightRecorderOptions=stackdepth={},repository="{}/chunks")", kRecordedDepth, folder),
       fmt::format(R"(-XX:StartFlightRecording=maxsize=0,settings="{0}/settings.jfc",filename="{0}/finished")",
                   folder)});
  return options;
}

// A JVM that ends in order joins its chunks into a file named hotspot-pid-PID-..., and removes them. One that is killed
// leaves them in a folder named DATE_PID.
std::vector<fs::path> FlightRecorder::gather_recordings() const {
  std::vector<fs::path> recordings = sorted_entries(folder_ / "finished");
  for (const fs::path& chunks : sorted_entries(folder_ / "chunks")) {
    const std::string name = chunks.filename();
    const std::string process = fmt::format("-pid-{}-", name.substr(name.rfind('_') + 1));
    std::erase_if(recordings, [&](const fs::path& file) { return contains(file.filename().string(), process); });
    join_chunks(chunks, recordings.emplace_back(folder_ / (name + ".jfr")));
  }
  std::ranges::stable_sort(recordings, {}, start_time_bytes);
  return recordings;
}

std::vector<JvmProfiles> FlightRecorder::collect(const launch::Activity& activity) const {
  const std::vector<fs::path> recordings = gather_recordings();
  if (recordings.empty()) return {};
  SourceFinder sources(request_.command);
  std::vector<JvmProfiles> all;
  for (const fs::path& recording : recordings) {
    if (!request_.keep_folder.empty()) keep_recording(recording, request_.keep_folder);
    all.push_back(read_recording(recording, request_, sources, {}, activity));
  }
  return all;
}

JvmProfiles read_recording(const fs::path& recording, const profilers::Request& request, SourceFinder& sources,
                           const std::optional<Excerpt>& excerpt, const launch::Activity& activity) {
  Trace trace;
  try {
    trace = read_trace(recording, sampling_period_ns(request));
  } catch (const Failure& unreadable) {
    return {unavailable(request.kinds, replace_all(unreadable.what(), recording.string(), "the recording"))};
  }
  std::vector<std::string> notes;
  if (!trace.finished) notes.emplace_back("The JVM did not end in order, so up to a second is missing at the end.");
  if (trace.lost_bytes > 0)
    notes.emplace_back("Flight Recorder lost events, because it could not write them fast enough.");
  const std::int64_t monotonic_origin =
      trace.origin_ns - now_on<std::chrono::system_clock>() + now_on<std::chrono::steady_clock>();
  if (excerpt) keep_excerpt(*excerpt, monotonic_origin, trace);
  for (const auto& [time, so_far] : activity.timeline)
    trace.busy.push_back({time - static_cast<double>(monotonic_origin), so_far.cpu_ns + so_far.delay_ns});
  JvmProfiles profiles = profiles_of(std::move(trace), sources, [&](double since_origin) -> std::string_view {
    const std::uint64_t time = monotonic_origin + static_cast<std::int64_t>(since_origin);
    if (!excerpt || !excerpt->client) return request.phase_at ? request.phase_at(time) : "";
    const auto stretch = std::ranges::lower_bound(*excerpt->client, time, {}, &ClientStretch::end);
    return stretch != excerpt->client->end() ? stretch->phase : std::string_view();
  });
  std::erase_if(profiles.captures, [&](const auto& entry) { return !request.kinds.contains(entry.first); });
  for (auto& [kind, capture] : profiles.captures) {
    capture.quality.backend = kBackendName;
    capture.quality.notes = notes;
    if (kind == ProfileKind::wall && !excerpt && request.servers == nullptr && waits_much_on_sockets(capture.profile)) {
      capture.quality.notes.emplace_back(
          "Much of the time is a wait on sockets. whyslow cannot see another process behind them, unless --setup "
          "starts it.");
    }
    if (capture.quality.lost_samples > std::max(capture.quality.samples / 4, kFewLostSamples)) {
      capture.quality.notes.emplace_back(
          "Flight Recorder misses samples in the JVM's own code, such as array copies, and on a busy machine. That "
          "time is drawn as [unsampled], near where thread dumps found the thread.");
    }
  }
  return profiles;
}

Captures unavailable(const std::set<ProfileKind>& kinds, const std::string& reason) {
  Captures captures;
  for (const ProfileKind kind : kinds)
    captures[kind].quality = {.backend = std::string(kBackendName), .unavailable = reason};
  return captures;
}

}  // namespace whyslow::jvm
