#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>

#include "support/files.h"
#include "workflows/commands/reading_options.h"

namespace whyslow::commands {
namespace {

void declare_convert(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("FILE"),
      "OUT.folded, OUT.pb.gz or OUT.speedscope.json (default: standard output)");
  add("to", po::value<std::string>()->value_name("FORMAT"),
      "folded, pprof or speedscope (default: by the output's name, or folded)");
  declare_reading_options(options);
}

std::string format_named_by(const std::string& path) {
  const auto ends_in = [&](std::string_view ending) { return boost::algorithm::iends_with(path, ending); };
  if (ends_in(".pb.gz") || ends_in(".pprof") || ends_in(".pprof.gz")) return "pprof";
  if (ends_in(".json")) return "speedscope";
  if (ends_in(".folded") || ends_in(".collapsed") || ends_in(".txt") || !fs::path(path).has_extension())
    return "folded";
  throw Failure(
      fmt::format("cannot tell a format from '{}'. Name it OUT.folded, OUT.pb.gz or OUT.speedscope.json, or "
                  "give --to. 'whyslow flamegraph' draws SVG and HTML.",
                  path));
}

ExitStatus run_convert(const Arguments& arguments) {
  const std::string output = output_path(arguments);
  const std::string format = arguments.has("to") ? arguments.get("to") : format_named_by(output);
  if (format != "folded" && format != "pprof" && format != "speedscope") {
    throw Failure(fmt::format("--to takes folded, pprof or speedscope, not '{}'", format));
  }
  if (format == "pprof" && output.empty() && isatty(STDOUT_FILENO) != 0) throw Failure("pprof is binary: give -o FILE");
  const Profile profile = read_operands(arguments, reading_options(arguments)).profile;
  const std::string title = arguments.operands.empty() ? "-" : fs::path(arguments.operands.front()).filename();
  write_output(output, format == "folded"  ? formats::to_folded(profile)
                       : format == "pprof" ? formats::to_pprof(profile)
                                           : formats::to_speedscope(profile, title == "-" ? "profile" : title));
  return ExitStatus::done;
}

const Registration convert_command({
    .name = "convert",
    .position = 60,
    .summary = "write a profile as folded stacks, pprof or speedscope",
    .usage = {"convert [FILE...] [-o OUT] [OPTIONS]"},
    .examples = {"whyslow convert perf.data -o cpu.pb.gz", "perf script | whyslow convert > cpu.folded",
                 "whyslow convert heap.pb.gz --sample-type alloc_space -o heap.speedscope.json"},
    .declare = declare_convert,
    .run = run_convert,
});

}  // namespace
}  // namespace whyslow::commands
