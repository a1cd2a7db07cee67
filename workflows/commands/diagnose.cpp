#include "support/progress.h"
#include "workflows/commands/command.h"
#include "workflows/commands/experiment.h"
#include "workflows/diagnosis/diagnosis.h"
#include "workflows/growth/growth.h"

namespace whyslow::commands {
namespace {

void declare_diagnose(po::options_description& options) {
  declare_measuring_options(options);
  declare_profiling_options(options);
}

ExitStatus run_diagnose(const Arguments& arguments) {
  Experiment experiment(arguments, settings_from(arguments, SideCount::one_or_two));
  experiment.prepare();
  for (const std::string& lack : experiment.unreadable) progress::note(lack);
  experiment.measure();
  diagnose_cases(experiment.run, experiment.sources, experiment.sides, experiment.settings, experiment.folder);
  experiment.run.result.growth = growth::fit_growth(experiment.run);
  return experiment.finish();
}

const Registration diagnose_command({
    .name = "diagnose",
    .position = 1,
    .summary = "measure two revisions, profile them, and name the code behind the change",
    .usage = {"diagnose --base REV [--head REV] [--build 'SHELL'] [OPTIONS] -- COMMAND...",
              "diagnose --base-cmd 'COMMAND' --head-cmd 'COMMAND' [OPTIONS]", "diagnose [OPTIONS] -- COMMAND..."},
    .examples = {"whyslow diagnose --base main --build 'make bench' -- ./bench",
                 "whyslow diagnose --base v1.2 --head v1.3 --build make --param size=1000,2000,4000 -- ./bench {size}",
                 "whyslow diagnose --base-cmd old/bench --head-cmd new/bench",
                 "whyslow diagnose --runs 20 -- ./bench    # why is it sometimes slow?"},
    .declare = declare_diagnose,
    .run = run_diagnose,
});

}  // namespace
}  // namespace whyslow::commands
