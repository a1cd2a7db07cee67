#include "workflows/commands/command.h"
#include "workflows/report/annotations.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::commands {
namespace {

ExitStatus run_annotate(const Arguments& arguments) {
  if (arguments.operands.size() != 1) throw Failure("annotate needs one run folder. See 'whyslow annotate --help'.");
  print(github_annotations(read_result(arguments.operands.front())));
  return ExitStatus::done;
}

const Registration kAnnotate({.name = "annotate",
                              .position = 112,
                              .summary = "print a run's findings as GitHub annotations on the changed lines",
                              .usage = {"annotate DIR"},
                              .examples = {"whyslow annotate whyslow-out"},
                              .declare = [](po::options_description&) {},
                              .run = run_annotate});

}  // namespace
}  // namespace whyslow::commands
