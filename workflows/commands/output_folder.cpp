#include "workflows/commands/output_folder.h"

#include <algorithm>

#include "workflows/store/run_folder/run.h"

namespace whyslow::commands {

fs::path output_apart_from(const Arguments& arguments, std::span<const fs::path> inputs) {
  const auto holds_an_input = [&](const fs::path& folder) {
    return is_run_folder(folder) && std::ranges::any_of(inputs, [&](const fs::path& input) {
             const fs::path inside = fs::weakly_canonical(input).lexically_relative(fs::canonical(folder));
             return !inside.empty() && *inside.begin() != "..";
           });
  };
  fs::path output = arguments.get("output", std::string("whyslow-out"));
  if (!holds_an_input(output)) return output;
  if (!arguments.has("output") && !holds_an_input("whyslow-diff")) return "whyslow-diff";
  throw Failure("the report would replace the run in " + output.string() +
                ", which is being read\nChoose another folder with -o.");
}

}  // namespace whyslow::commands
