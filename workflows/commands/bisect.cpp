#include "workflows/bisect/bisection.h"
#include "workflows/commands/experiment.h"

namespace whyslow::commands {
namespace {

void declare_bisect(po::options_description& options) {
  declare_measuring_options(options);
  declare_profiling_options(options);
}

ExitStatus run_bisect(const Arguments& arguments) {
  Experiment experiment(arguments, settings_from(arguments));
  bisect::find_culprits(experiment.settings, experiment.run, experiment.folder);
  return experiment.finish();
}

const Registration kBisect({.name = "bisect",
                            .position = 90,
                            .summary = "find the commit behind a change, then explain it",
                            .usage = {"bisect --base REV [--head REV] [--build 'SHELL'] -- CMD...",
                                      "bisect --base REV [--head REV] [--suite NAME] [--filter REGEX]"},
                            .examples = {"whyslow bisect --base v1.4 --head main --build 'make bench' -- ./bench",
                                         "whyslow bisect --base main~100 --overlay bench --filter parse_large"},
                            .declare = declare_bisect,
                            .run = run_bisect});

}  // namespace
}  // namespace whyslow::commands
