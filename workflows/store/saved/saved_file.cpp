#include <fmt/core.h>

#include <set>

#include "collectors/results/results.h"
#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/text.h"
#include "support/utc.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/run_folder/run.h"
#include "workflows/store/saved/saved_side.h"

namespace whyslow {
namespace {

std::string workload_of(const results::Score& score, const std::string& runtime) {
  std::string facts = runtime;
  for (const auto& [name, value] : score.settings) facts += fmt::format("\n{}={}", name, value);
  return facts.empty() ? "" : fingerprint(facts);
}

SavedCase case_of(results::Score score, const results::Report& report) {
  const Status status = score.error.empty() ? Status::ok : score.skipped ? Status::skipped : Status::crashed;
  Case entry{.name = score.name,
             .params = score.params,
             .metric = score.metric,
             .unit = score.unit,
             .better = score.better == results::Direction::higher ? Better::higher : Better::lower,
             .direction_assumed = score.better == results::Direction::unknown,
             .secondary = score.secondary,
             .workload = workload_of(score, report.runtime),
             .head = SideScores{.status = status, .detail = score.error, .commit = report.commit}};
  entry.head->within_process = score.within_process && score.values.size() > 1;
  entry.head->samples = std::move(score.values);
  if (status == Status::ok) entry.head->usage = std::move(score.usage);
  std::string short_name = score.short_name.empty() ? score.name : score.short_name;
  return {std::move(entry), std::move(short_name), score.scope, score.resolution, std::move(score.settings)};
}

SavedSide side_of(results::Report report) {
  SavedSide side{.format = report.format,
                 .description = {.commit = report.commit, .compiler = report.runtime},
                 .time = to_utc(report.time).value_or(""),
                 .machine = report.machine,
                 .warnings = report.warnings};
  for (results::Score& score : report.scores) side.cases.push_back(case_of(std::move(score), report));
  return side;
}

// The scores of the first head in a result of whyslow's own.
SavedSide side_of(const Result& result, const std::string& source) {
  SavedSide side{.format = "whyslow-json", .time = result.time, .machine = result.machine};
  for (const SideDescription& description : result.sides) {
    if (description.name != "base" && side.description.name.empty()) side.description = description;
  }
  std::set<std::string> titles;
  for (const Case& whole : result.cases) {
    if (!whole.head || whole.head->status == Status::missing || !titles.insert(case_title(whole)).second) continue;
    Case entry = case_without_scores(whole);
    entry.head = whole.head;
    entry.head->order.clear();  // The order would pair these runs with those of another base.
    side.cases.push_back(
        {.entry = std::move(entry), .short_name = whole.name, .settings = {{"workload", whole.workload}}});
  }
  if (side.cases.empty()) throw Failure(source + " holds no scores.");
  return side;
}

std::string source_name(const fs::path& path) { return path == "-" ? "standard input" : path.string(); }

bool is_own_result(std::string_view text) {
  return trim(text, "\xef\xbb\xbf \t\r\n").starts_with('{') && contains(text, "\"schema\"") &&
         (contains(text, "\"cases\"") || contains(text, "\"subcommand\""));
}

}  // namespace

std::optional<SavedSide> try_read_saved_file(const fs::path& path) {
  const std::string source = source_name(path);
  if (is_run_folder(path)) return side_of(read_result(path), source);
  const std::string text = read_file(path == "-" ? "/dev/stdin" : path);
  if (is_own_result(text)) return side_of(parse_result(text, source), source);
  auto report = results::parse(text, source);
  return report ? std::optional(side_of(std::move(*report))) : std::nullopt;
}

SavedSide read_saved_file(const fs::path& path) {
  if (auto side = try_read_saved_file(path)) return std::move(*side);
  throw Failure(
      fmt::format("{} holds no benchmark results in a known format. whyslow reads its own result.json, {}, as UTF-8.",
                  source_name(path), results::known_formats()));
}

}  // namespace whyslow
