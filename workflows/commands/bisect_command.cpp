#include "support/interrupt.h"
#include "workflows/commands/session.h"
#include "workflows/diagnose/bisect/bisection.h"

namespace whyslow::commands {
namespace {

ExitStatus run_bisect(const Arguments& arguments) {
  Session session(arguments, settings_from(arguments));
  catch_interrupts();
  Run run = bisect::find_culprits(session.settings, session.header, session.folder);
  const DeferredInterrupt deferred;
  return session.finish(std::move(run));
}

const Registration kBisect({.name = "bisect",
                            .position = 90,
                            .summary = "find the commit behind a change, then explain it",
                            .usage = {"bisect --base REV [--head REV] [--build 'SHELL'] -- CMD...",
                                      "bisect --base REV [--head REV] [--suite NAME] [--filter REGEX]"},
                            .examples = {"whyslow bisect --base v1.4 --head main --build 'make bench' -- ./bench",
                                         "whyslow bisect --base main~100 --overlay bench --filter parse_large"},
                            .declare = declare_diagnosing_options,
                            .run = run_bisect});

}  // namespace
}  // namespace whyslow::commands
