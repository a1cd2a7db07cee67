#pragma once

#include "workflows/commands/command.h"
#include "workflows/measure/settings/settings.h"

// The options that several subcommands share.
namespace whyslow::commands {

// The sides, the workload, the limits, the gate and -o.
void declare_measuring_options(po::options_description& options);
// --kind, --backend and --event.
void declare_profiling_options(po::options_description& options);
// Both of those, and the options of experiments.
void declare_diagnosing_options(po::options_description& options);

// The suite file, where the call names no command, with the options on top. Throws Failure for a wrong call.
enum class SideCount { two, one_or_two };
Settings settings_from(const Arguments& arguments, SideCount needed = SideCount::two);
// Only -o and the profiling options, for subcommands that compare nothing.
void apply_profiling_options(const Arguments& arguments, Settings& settings);
// Those, the filter, the gate and the limits of each benchmark: all that does not choose what to run.
void apply_judging_options(const Arguments& arguments, Settings& settings);

}  // namespace whyslow::commands
