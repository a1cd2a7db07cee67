#include "profilers/select/profilers.h"

#include "profilers/gperftools/gperftools.h"
#include "profilers/recording/servers.h"
#include "profilers/select/profiling_session.h"

namespace whyslow::profilers {

std::vector<std::set<ProfileKind>> runs_for(const std::set<ProfileKind>& kinds, Backend backend) {
  std::map<int, std::set<ProfileKind>> by_run;
  for (const ProfileKind kind : kinds) {
    const int pair = kind == ProfileKind::cpu || kind == ProfileKind::wall ? 0 : 1;
    by_run[backend == Backend::gperftools ? static_cast<int>(kind) : pair].insert(kind);
  }
  std::vector<std::set<ProfileKind>> runs;
  runs.reserve(by_run.size());
  for (const auto& [number, run] : by_run) runs.push_back(run);
  return runs;
}

Recording record(const Request& request) {
  if (const auto* runtime = runtimes::with_own_profiler(request)) return runtime->own_profiler().record(request);
  const bool gperftools_has_kind =
      request.kinds.contains(ProfileKind::cpu) || request.kinds.contains(ProfileKind::alloc);
  // A program that cannot take gperftools gets the reason from the usual path.
  if (request.backend == Backend::gperftools && gperftools_has_kind &&
      !inspect_program(request.command).refuses_preload()) {
    return record_with_gperftools(request);
  }
  Session session(request);
  Recording recording = session.finish(session.run());
  add_servers(request, recording.captures);
  return recording;
}

std::vector<fs::path> mapped_code(const launch::Command& command, std::chrono::nanoseconds patience) {
  Request request{.command = command, .kinds = {ProfileKind::cpu}, .backend = Backend::timer};
  request.command.timeout = patience;
  Session session(request);
  session.run();
  const std::set<fs::path> files = session.mapped_files();
  return {files.begin(), files.end()};
}

}  // namespace whyslow::profilers
