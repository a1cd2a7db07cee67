#include "workflows/commands/reading_options.h"
#include "workflows/report/top/tables.h"

namespace whyslow::commands {
namespace {

void declare_top(po::options_description& options) {
  auto add = options.add_options();
  add("function", po::value<std::string>()->value_name("REGEX"),
      "show the callers, callees and lines of this function");
  add("rows,n", po::value<int>()->value_name("N")->default_value(25, ""), "rows in a table; 0 for all (default: 25)");
  add("sort", po::value<std::string>()->value_name("KEY")->default_value("self", ""), "self or total (default: self)");
  add("exact", "print whole values in the profile's own unit");
  declare_reading_options(options);
}

ExitStatus run_top(const Arguments& arguments) {
  const int rows = arguments.get<int>("rows");
  const std::string key = arguments.get("sort");
  if (rows < 0) throw Failure("--rows takes 0 or more");
  if (key != "self" && key != "total") throw Failure("--sort takes self or total, not '" + key + "'");
  const top::TableOptions options{static_cast<std::size_t>(rows), key == "total", arguments.has("exact")};
  const Profile profile = read_operands(arguments, reading_options(arguments)).profile;
  write_output({}, arguments.has("function") ? top::function_tables(profile, arguments.get("function"), options)
                                             : top::functions_table(profile, options));
  return ExitStatus::done;
}

const Registration top_command({
    .name = "top",
    .position = 70,
    .summary = "list a profile's functions by cost, or the callers, callees and lines of one",
    .usage = {"top [FILE...] [OPTIONS]"},
    .examples = {"whyslow top whyslow-out/cpu.pb.gz", "whyslow top perf.data --function Lexer::next_token",
                 "whyslow top cpu.prof --binary ./bench --sort total"},
    .declare = declare_top,
    .run = run_top,
});

}  // namespace
}  // namespace whyslow::commands
