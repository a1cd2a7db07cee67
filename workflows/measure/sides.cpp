#include "workflows/measure/sides.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/lists.h"
#include "support/text.h"
#include "workflows/measure/settings/command_line.h"

namespace whyslow {
namespace {

std::vector<revisions::BuiltSide> prebuilt_sides(const Settings& settings) {
  std::vector<revisions::BuiltSide> sides;
  if (!settings.benchmarks.front().base_command.empty()) sides.push_back({.description = {.name = "base"}});
  sides.push_back({.description = {.name = "head"}});
  return sides;
}

BuiltSides revision_sides(const Settings& settings, const fs::path& log_folder) {
  using revisions::Builder;
  const auto repository = std::make_shared<const revisions::Repository>();
  // A mistyped revision is reported before anything is built.
  std::vector<revisions::Source> heads;
  heads.reserve(settings.heads.size());
  for (const std::string& head : settings.heads)
    heads.push_back(source_of(*repository, repository->resolve(head), head));
  const Builder builder(repository, recipe_for(settings, log_folder));
  if (settings.base.empty() && settings.revert.empty()) {
    return {{heads.empty() ? builder.build("head", working_tree(*repository), Builder::Use::passing)
                           : builder.build("head", heads.front(), Builder::Use::lasting)},
            {}};
  }
  revisions::Sides both =
      builder.build_both({settings.base, heads.empty() ? "" : settings.heads.front(), settings.revert});
  BuiltSides built{{std::move(both.base), std::move(both.head)}, std::move(both.warnings)};
  for (std::size_t number = 2; number <= heads.size(); ++number) {
    built.sides.push_back(builder.build(fmt::format("head{}", number), heads[number - 1], Builder::Use::lasting));
    add_each_once(built.warnings, source_warnings(built.sides.front(), built.sides.back()));
  }
  return built;
}

}  // namespace

revisions::Recipe recipe_for(const Settings& settings, const fs::path& log_folder) {
  revisions::Recipe recipe{
      settings.build, {settings.overlay.begin(), settings.overlay.end()}, {}, log_folder, settings.build_timeout};
  for (const Benchmark& benchmark : settings.benchmarks) {
    for (const ParameterValues& values : combinations_of(benchmark)) {
      recipe.commands.push_back(with_values(benchmark, values).command);
    }
  }
  return recipe;
}

BuiltSides build_sides(const Settings& settings, const fs::path& log_folder) {
  const bool uses_git =
      !settings.base.empty() || !settings.heads.empty() || !settings.revert.empty() || !settings.build.empty();
  BuiltSides built = uses_git ? revision_sides(settings, log_folder) : BuiltSides{prebuilt_sides(settings), {}};
  for (revisions::BuiltSide& side : built.sides) {
    for (const Benchmark& benchmark : settings.benchmarks) {
      std::string& line = side.description.command;
      line += (line.empty() ? "" : "; ") + shell_line(command_of(benchmark, side.description.name == "base"));
    }
  }
  return built;
}

SideToRun side_to_run(const revisions::BuiltSide& side) {
  SideToRun to_run{side.description.name, side.root, side.description.commit};
  if (!side.repository) return to_run;
  to_run.unset = revisions::repository_variables();
  to_run.advice = [side](std::string_view text) { return failed_run_advice(side, text); };
  return to_run;
}

}  // namespace whyslow
