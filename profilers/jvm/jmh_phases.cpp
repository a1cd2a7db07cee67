#include "profilers/jvm/jmh_phases.h"

#include "profilers/recording/servers.h"
#include "support/text.h"

namespace whyslow::jvm {

launch::Outcome run_jmh_beside_servers(const profilers::Request& request, launch::Command command) {
  constexpr std::uint64_t kLookIntervalNs = 2'000'000;
  std::uint64_t measuring_since = UINT64_MAX, next_look = 0;
  profilers::Request watched = request;
  watched.phase_at = [&](std::uint64_t time) {
    if (measuring_since == UINT64_MAX && time >= next_look) {
      next_look = time + kLookIntervalNs;
      if (contains(try_read_file(command.output).value_or(""), "\nIteration ")) measuring_since = time;
    }
    return time >= measuring_since ? profilers::kTimedPhase : std::string_view();
  };
  command.follow_activity = true;
  std::error_code absent;
  fs::resize_file(command.output, 0, absent);  // The last run's is still there.
  return profilers::run_beside_servers(watched, command);
}

}  // namespace whyslow::jvm
