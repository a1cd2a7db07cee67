#include <algorithm>
#include <boost/program_options/value_semantic.hpp>

#include "support/progress.h"
#include "workflows/commands/command.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/report/history/views.h"
#include "workflows/store/history/intake.h"

namespace whyslow::commands {
namespace {

void declare_history(po::options_description& options) {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  auto add = options.add_options();
  add("store", text("DIR")->default_value("whyslow-history", ""),
      "the folder that holds the history (default: whyslow-history)");
  add("commit", text("REV"),
      "add: the revision that was measured, or a label (default: the one that the results name, else HEAD)");
  add("machine", text("NAME"), "add: a name for the machine (default: what the results say of it)");
  add("filter", text("REGEX"), "show: only the cases that match");
  add("threshold", text("PERCENT")->default_value("2%", ""), "show: the smallest step worth reporting (default: 2%)");
  add("json", "show: print JSON");
  add("output,o", text("PATH"), "show: also write FILE.html or FILE.json; diff: the run folder (default: whyslow-out)");
}

void refuse_options(const Arguments& arguments, std::initializer_list<const char*> names) {
  for (const std::string name : names) {
    if (arguments.has(name))
      throw Failure("'history " + arguments.operands.front() + "' does not take --" + name + ".");
  }
}

void show_history(const history::Store& store, const Arguments& arguments) {
  const fs::path output = arguments.get("output");
  if (!output.empty() && output.extension() != ".html" && output.extension() != ".json") {
    throw Failure("for 'history show', -o names a file that ends in .html or .json.");
  }
  std::vector<std::string> warnings;
  history::Trends trends =
      history::find_trends(store.load(warnings), parse_threshold(arguments.get("threshold")), arguments.get("filter"));
  trends.warnings = warnings;
  if (!output.empty()) write_file(output, output.extension() == ".html" ? trends_page(trends) : trends_json(trends));
  print(arguments.has("json") ? trends_json(trends) : trends_text(trends));
  if (!output.empty()) progress::note("wrote " + output.string());
}

// The stored profiles are run folders, so this is `diff`.
ExitStatus diff_history(const history::Store& store, Arguments arguments) {
  const auto folders = store.profiles_to_compare(history::commit_or_label(arguments.operands[1]),
                                                 history::commit_or_label(arguments.operands[2]));
  arguments.operands.assign(folders.begin(), folders.end());
  return std::ranges::find(subcommands(), "diff", &Subcommand::name)->run(arguments);
}

ExitStatus run_history(const Arguments& arguments) {
  const history::Store store(arguments.get("store"));
  const std::vector<std::string>& words = arguments.operands;
  if (words.size() > 1 && words[0] == "add") {
    refuse_options(arguments, {"filter", "threshold", "json", "output"});
    const std::vector<fs::path> paths(words.begin() + 1, words.end());
    print(history::add_results(store, paths, {arguments.get("commit"), arguments.get("machine")}));
  } else if (words.size() == 1 && words[0] == "show") {
    refuse_options(arguments, {"commit", "machine"});
    show_history(store, arguments);
  } else if (words.size() == 3 && words[0] == "diff") {
    refuse_options(arguments, {"commit", "machine", "filter", "json"});
    return diff_history(store, arguments);
  } else {
    throw Failure(
        "use 'history add DIR|FILE...', 'history show' or 'history diff REV REV'. See 'whyslow history --help'.");
  }
  return ExitStatus::done;
}

const Registration kHistory({
    .name = "history",
    .position = 100,
    .summary = "store results over time, and show where they changed",
    .usage = {"history add DIR|FILE... [--commit REV]", "history show [--json] [-o PAGE.html]",
              "history diff REV REV [-o DIR]"},
    .examples = {"whyslow history add whyslow-out", "whyslow history add jmh-result.json --commit v1.4",
                 "whyslow history show -o history.html", "whyslow history diff v1.4 main"},
    .declare = declare_history,
    .run = run_history,
});

}  // namespace
}  // namespace whyslow::commands
