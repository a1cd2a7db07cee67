#include <algorithm>
#include <boost/program_options/value_semantic.hpp>
#include <cmath>
#include <future>

#include "support/text.h"
#include "workflows/commands/command.h"
#include "workflows/commands/output_folder.h"
#include "workflows/commands/reading_options.h"
#include "workflows/diagnose/profiles/saved_profiles.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/report/publish.h"

namespace whyslow::commands {
namespace {

void declare_diff(po::options_description& options) {
  options.add_options()("output,o", po::value<std::string>()->value_name("DIR")->default_value("whyslow-out", ""),
                        "where to write the report (default: whyslow-out)")(
      "operations", po::value<std::string>()->value_name("BASE,HEAD"), "how much work each profile covers")(
      "threshold", po::value<std::string>()->value_name("PERCENT")->default_value("2%", ""),
      "the least change in saved scores that counts (default: 2%)");
  declare_reading_options(options);
}

std::array<std::optional<double>, 2> operations_from(const Arguments& arguments) {
  if (!arguments.has("operations")) return {};
  const std::string text = arguments.get("operations");
  const auto parts = split(text, ", ");
  if (parts.size() == 2) {
    const std::array counts{parse_number<double>(parts[0]), parse_number<double>(parts[1])};
    if (std::ranges::all_of(counts, [](auto count) { return count && std::isnormal(*count) && *count > 0; }))
      return counts;
  }
  throw Failure("--operations takes two positive numbers, such as 1200,950; not '" + text + "'");
}

bool is_saved_run(const fs::path& path) { return fs::is_directory(path) || path.filename() == "result.json"; }

BothSides<Run> read_diff_sides(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.operands;
  const formats::ReadOptions options = reading_options(arguments);
  // The head is read meanwhile, unless it is a pipe, which could keep an error in the base waiting.
  auto head_file = std::async(
      fs::is_regular_file(paths[kHead]) && !is_saved_run(paths[kHead]) ? std::launch::async : std::launch::deferred,
      [&] { return formats::read_profile(paths[kHead], options); });
  const auto read_side = [&](Side side) {
    const std::optional<double> operations = operations_from(arguments)[side];
    if (is_saved_run(paths[side])) return diagnosis::saved_side(paths[side], operations);
    formats::ProfileFile file =
        with_notes_shown(side == kHead ? head_file.get() : formats::read_profile(paths[side], options));
    return diagnosis::side_from_profile(std::move(file.profile), paths[side], operations);
  };
  return {read_side(kBase), read_side(kHead)};
}

ExitStatus run_diff(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands;
  const bool is_one_run = operands.size() == 1 && is_saved_run(operands[0]);
  if (!is_one_run && operands.size() != 2) {
    throw Failure("diff takes two run folders or profile files, or the run folder of one diagnosis");
  }
  const double threshold = parse_threshold(arguments.get("threshold"));
  const fs::path output = output_apart_from(arguments, std::vector<fs::path>(operands.begin(), operands.end()));
  Result header = start_result("diff", shell_line(arguments.as_typed));
  Run run;
  if (is_one_run) {
    run = diagnosis::explain_again(header, operands[0]);
  } else {
    auto [base, head] = read_diff_sides(arguments);
    run = diagnosis::explain_saved(std::move(header), std::move(base), std::move(head), threshold);
  }
  RunFolderWriter writer(output);
  publish(writer, run);
  print(terminal_report(run.result, output));
  return ExitStatus::done;
}

const Registration diff_command({
    .name = "diff",
    .position = 4,
    .summary = "explain the difference between two saved runs or profiles",
    .usage = {"diff BASE HEAD [OPTIONS]", "diff RUN_FOLDER [OPTIONS]"},
    .examples = {"whyslow diff monday/ tuesday/", "whyslow diff before.pb.gz after.pb.gz -o report",
                 "whyslow diff before.folded after.folded --operations 1200,950"},
    .declare = declare_diff,
    .run = run_diff,
});

}  // namespace
}  // namespace whyslow::commands
