#include "support/interrupt.h"
#include "support/progress.h"
#include "workflows/commands/command.h"
#include "workflows/commands/session.h"
#include "workflows/diagnose/diagnosis.h"
#include "workflows/diagnose/growth/growth.h"

namespace whyslow::commands {
namespace {

ExitStatus run_diagnose(const Arguments& arguments) {
  Session session(arguments, settings_from(arguments, SideCount::one_or_two));
  session.prepare();
  for (const std::string& lack : session.unreadable) progress::note(lack);
  const Measurement measurement = session.measure();
  ProfiledCases diagnosed =
      diagnose_cases(measurement, session.sides, session.settings, session.header.invocation, session.folder);
  const AllocationCounts allocations =
      interrupting_signal() == 0 ? count_allocations(measurement, diagnosed, session.settings) : AllocationCounts();
  hold_interrupts();  // What was measured must be saved.
  const DeferredInterrupt deferred;
  Run run = assemble_run(session.header, measurement, std::move(diagnosed), allocations);
  run.result.growth = growth::fit_growth(run);
  return session.finish(std::move(run));
}

const Registration diagnose_command({
    .name = "diagnose",
    .position = 1,
    .summary = "measure two revisions, profile them, and find the edit behind the change",
    .usage = {"diagnose --base REV [--head REV] [--build 'SHELL'] [OPTIONS] -- COMMAND...",
              "diagnose --base-cmd 'COMMAND' --head-cmd 'COMMAND' [OPTIONS]", "diagnose [OPTIONS] -- COMMAND..."},
    .examples = {"whyslow diagnose --base main --build 'make bench' -- ./bench",
                 "whyslow diagnose --base v1.2 --head v1.3 --build make --param size=1000,2000,4000 -- ./bench {size}",
                 "whyslow diagnose --base-cmd old/bench --head-cmd new/bench",
                 "whyslow diagnose --runs 20 -- ./bench    # why is it sometimes slow?"},
    .declare = declare_diagnosing_options,
    .run = run_diagnose,
});

}  // namespace
}  // namespace whyslow::commands
