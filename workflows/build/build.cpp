#include "workflows/build/build.h"

#include <algorithm>

#include "support/environment.h"
#include "support/install_paths.h"
#include "support/progress.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/build/cmake_cache.h"
#include "workflows/build/compile_server.h"
#include "workflows/build/relocation.h"

namespace whyslow::revisions {
namespace {

// Cargo reads this in the folder above the copy, in the build and in `cargo bench` alike.
constexpr std::string_view kCargoSettings = "[profile.release]\ndebug = true\n[profile.bench]\ndebug = true\n";

// The first line of --version, for the compilers that the build started.
std::string describe_compilers(const Trace::Paths& started, const fs::path& folder) {
  std::set<std::string> programs;
  for (const auto& [program, jobs] : started) programs.insert(program);
  std::set<std::string> versions;
  std::string text;
  for (const std::string& program : programs) {
    if (access(program.c_str(), X_OK) != 0) continue;
    const auto shown =
        launch::capture({.words = {program, "--version"}, .folder = folder, .timeout = std::chrono::seconds(20)});
    const auto lines = split(shown.output, "\n");
    if (lines.empty()) continue;
    // gcc and g++ of one release differ only in the first word.
    const std::string_view version = lines[0].substr(std::min(lines[0].find(' '), lines[0].size()));
    if (versions.emplace(version).second) text += (text.empty() ? "" : "; ") + printable(lines[0]);
  }
  return text;
}

// Turns a build's trace into its record.
class Recorder {
 public:
  Recorder(const Slot& slot, const GitView& git, const fs::path& scratch, BuildRecord& record)
      : root_(slot.root()), git_(git), no_inputs_(git.object_stores), record_(record) {
    no_inputs_.insert(no_inputs_.end(), {slot.folder(), scratch});
  }

  void add(Trace& trace) {
    for (const AccessKind kind : {kRead, kListed, kRan}) {
      std::error_code gone;
      for (const auto& [path, jobs] : trace.of_kind(kind)) {
        if (kind == kListed || !fs::is_directory(path, gone)) add_read(path, jobs);
      }
    }
    for (const auto& [path, jobs] : trace.of_kind(kMissed)) add_missed(path);
    for (const auto& [path, jobs] : trace.of_kind(kWrote)) {
      if (const auto inner = resolved_within_copy(path)) record_.written[*inner].insert(jobs.begin(), jobs.end());
    }
    for (const auto& [pattern, jobs] : trace.of_kind(kWildcard)) {
      if (const auto inner = within_copy(fs::path(pattern).lexically_normal())) record_.wildcards.insert(*inner);
    }
    const auto is_unseen = [](const auto& program) { return is_untraceable(program.first); };
    record_.untraced = !trace.of_kind(kUntraced).empty() || std::ranges::any_of(trace.of_kind(kRan), is_unseen);
    if (!trace.of_kind(kDownloaded).empty()) record_.downloaded_by = this_process();
  }

 private:
  std::optional<std::string> within_copy(const std::string& path) const {
    if (path != root_ && !is_inside(path, root_)) return std::nullopt;
    return std::string(trim(std::string_view(path).substr(root_.size()), "/"));
  }

  // Every JVM lists the temporary folders, and shells list those above them, whose content changes all the time.
  bool is_outside_input(const std::string& spelled) const {
    const std::string path = (fs::path(spelled) / "").lexically_normal();
    return !is_volatile(path) && !lies_in(path, no_inputs_) && path != "/tmp/" && !root_.starts_with(path) &&
           !path.starts_with("/tmp/hsperfdata_");
  }

  // With links followed. Only paths that start in the copy are worth the cost, and each folder is resolved once.
  std::optional<std::string> resolved_within_copy(const std::string& path) {
    if (!path.starts_with(root_)) return std::nullopt;
    std::error_code unusable;
    const size_t slash = path.rfind('/');
    const std::string_view name = std::string_view(path).substr(slash + 1);
    if (name.empty() || name == "." || name == ".." || fs::is_symlink(path, unusable)) {
      return within_copy(fs::weakly_canonical(path, unusable));
    }
    const auto [folder, is_new] = resolved_folders_.try_emplace(path.substr(0, slash));
    if (is_new) folder->second = fs::weakly_canonical(folder->first, unusable) / "";
    return within_copy(std::string(folder->second).append(name));
  }

  void add_read(const std::string& path, const Trace::Jobs& jobs) {
    if (const auto inner = resolved_within_copy(path)) {
      if (inner->starts_with(".git/")) record_.git_answers = git_.digest;
      if (inner->empty() || record_.files.contains(*inner)) record_.readers[*inner].insert(jobs.begin(), jobs.end());
      return;
    }
    std::error_code gone;
    const std::string outer = path.starts_with(root_) ? fs::weakly_canonical(path, gone).string() : path;
    const Stamp stamp = is_outside_input(outer) ? stamp_of(outer) : Stamp::absent;
    // What the build saw of an input that changed meanwhile is unknown. One that is gone was temporary.
    if (stamp != Stamp::absent) record_.outside[outer] = changed_since(outer, started_) ? Stamp::unsettled : stamp;
  }

  void add_missed(const std::string& path) {
    if (const auto inner = resolved_within_copy(path)) {
      if (!record_.files.contains(*inner)) record_.missed.insert(*inner);
    } else if (is_outside_input(path) && stamp_of(path) == Stamp::absent) {
      record_.outside[path] = Stamp::absent;
    }
  }

  std::string root_;
  const GitView& git_;
  std::vector<std::string> no_inputs_;
  BuildRecord& record_;
  absl::flat_hash_map<std::string, std::string> resolved_folders_;
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
};

launch::Outcome run_script(const Slot& slot, const BuildOrder& order, const fs::path& trace,
                           const std::string& server) {
  // A timer takes zero for no limit, and nanoseconds overflow.
  constexpr std::chrono::milliseconds kShortestLimit{1};
  constexpr std::chrono::years kLongestLimit{1};
  const std::string preload = preloadable_file("libwhyslow_build_shim.so");
  const bool ccache_is_off = !environment_value("CCACHE_DISABLE").empty();
  std::optional<std::chrono::nanoseconds> timeout;
  if (order.timeout) {
    timeout = std::chrono::round<std::chrono::nanoseconds>(
        std::clamp<std::chrono::duration<double>>(*order.timeout, kShortestLimit, kLongestLimit));
  }
  launch::Process process(
      {.words = launch::shell(order.script),
       .folder = slot.root(),
       .environment = {{"LD_PRELOAD", std::string(trim(environment_value("LD_PRELOAD") + ' ' + preload))},
                       {WHYSLOW_TRACE_VARIABLE, trace},
                       {WHYSLOW_ROOT_VARIABLE, slot.root()},
                       {WHYSLOW_SOCKET_VARIABLE, server},
                       {"ASAN_OPTIONS", environment_value("ASAN_OPTIONS") + ":verify_asan_link_order=0"},
                       // A ccache that goes by a compiler's name acts only when a LaunchedCompilation runs it.
                       {"CCACHE_DISABLE", ccache_is_off ? "1" : std::string(kCcacheHeldBack)},
                       {"CCACHE_NOSTATS", "1"}},
       .unset = repository_variables(),
       .timeout = timeout,
       .output = slot.log(),
       .errors = slot.log()});
  process.release();
  for (;;) {
    if (const auto outcome = process.wait_for(std::chrono::seconds(1))) return *outcome;
    const std::string line(trim(last_lines(slot.log(), 1), " \n|"));
    if (!order.is_variant && !line.empty()) progress::update(line);
  }
}

}  // namespace

BuildAttempt run_build(const Slot& slot, const BuildOrder& order, const GitView& git, const Stamps& before,
                       const BuildRecord& earlier) {
  const TemporaryFolder scratch;
  write_file(scratch / "trace", "");
  if (const fs::path file = slot.folder() / ".cargo/config.toml"; !fs::exists(file)) write_file(file, kCargoSettings);
  BuildAttempt attempt;
  BuildRecord& record = attempt.record;
  Recorder recorder(slot, git, scratch.path(), record);
  Trace trace(slot.root());
  ObjectCache objects({slot.objects_folder(), git.revision_names, !order.is_variant, order.remembers_outside},
                      slot.folder());
  CompileServer server(scratch.path(), objects, trace);
  attempt.outcome = run_script(slot, order, scratch / "trace", server.address());
  const CompileServer::Counts counts = server.finish();
  attempt.has_compile_error = counts.failed > 0;
  attempt.compiled_serially =
      counts.compiled > 1 && counts.most_at_once == 1 && counts.compiling.count() > attempt.outcome.elapsed_ns / 2;

  record.finished = attempt.outcome.ok();
  record.files = stamps_below(slot.root());
  record.built = differences(before, record.files);
  record.lenders = earlier.lenders;
  record.lenders.insert(objects.lenders().begin(), objects.lenders().end());
  for (const std::string& lender : record.lenders) {
    for (const std::string& path : record.built) {
      relocate_linked_file(slot.root() / path, lender, slot.folder().filename().native());
    }
  }
  if (!record.lenders.empty()) record.files = stamps_below(slot.root());
  trace.add_file(scratch / "trace");
  attempt.may_be_stale = objects.has_outdated_memory(trace.of_kind(kWrote));
  recorder.add(trace);
  record.cmake_files = digest_cmake_files(slot.root(), record);
  if (earlier.compiler.empty() && !order.is_variant)
    record.compiler = describe_compilers(trace.of_kind(kCompiler), slot.root());
  return attempt;
}

}  // namespace whyslow::revisions
