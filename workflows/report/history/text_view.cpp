#include <fmt/core.h>

#include <algorithm>

#include "support/phrases.h"
#include "support/text.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/history/views.h"
#include "workflows/report/wording.h"

namespace whyslow::history {
namespace {

constexpr std::size_t kSparkWidth = 24;

std::string sparkline(std::span<const double> scores) {
  constexpr std::string_view kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t width = std::min(kSparkWidth, scores.size());
  std::vector<double> columns(width);
  for (std::size_t at = 0; at < width; ++at) {
    const std::size_t start = at * scores.size() / width;
    columns[at] = stats::median(scores.subspan(start, (at + 1) * scores.size() / width - start));
  }
  std::string line;
  for (const double column : columns) {
    const auto [low, high] = std::ranges::minmax(columns);
    // The full height is at least 10%, so that noise looks flat.
    const double height = std::max({high - low, 0.1 * std::abs(high), 1e-300});
    line += kBars[std::min<std::size_t>(7, (column / height - low / height) * 8)];
  }
  return line + std::string(kSparkWidth - width, ' ');
}

std::string change_in(const Series& series, double improvement) {
  const Entry& score = series.identity;
  return tabulate_change({.unit = score.unit,
                          .better = score.better == "higher" ? Better::higher : Better::lower,
                          .direction_assumed = score.better == "unknown",
                          .improvement = improvement});
}

std::string series_table(const Trends& trends) {
  constexpr std::size_t kWidestName = 60;
  std::size_t width = 4;
  for (const Series& series : trends.series) width = std::max(width, std::min(series.title().size(), kWidestName));
  std::string text;
  const auto add_row = [&](const auto&... cells) {
    text.append(trim(fmt::format("{1:<{0}}  {2:>9}  {3:<24}  {4:>14}  {5:>11}  {6}", width, cells...))) += '\n';
  };
  const Series* previous = nullptr;
  for (const Series& series : trends.series) {
    if (previous == nullptr || previous->identity.machine != series.identity.machine) {
      text += fmt::format("\n{}\n", printable(describe_machine_of(series)));
      add_row("case", "revisions", "trend", "latest", "overall", "");
    }
    const Entry& latest = series.identity;
    add_row(printable(series.title()), series.scores.size(), sparkline(series.scores),
            printable(latest.status == "ok" ? format_score(series.scores.back(), latest.unit) : latest.status),
            series.overall ? change_in(series, *series.overall) : "", printable(describe_state(trends, series)));
    previous = &series;
  }
  return text;
}

std::string change_list(const Trends& trends) {
  std::string text;
  for (const auto& [number, change] : changes_newest_first(trends)) {
    const Series& series = trends.series[number];
    const bool one_machine = trends.series.front().identity.machine == trends.series.back().identity.machine;
    text += printable(fmt::format("{}  {}", series.title(), describe_step(trends, series, *change))) + '\n';
    for (const std::string& line : {one_machine ? "" : describe_machine_of(series), change->note, change->bisect}) {
      if (!line.empty()) text += fmt::format("  {}\n", printable(line));
    }
  }
  if (text.empty()) return "\nNo steps. One needs at least three revisions on either side.\n";
  return "\nSteps, newest first (positive is worse):\n" + text;
}

}  // namespace

std::string describe_extent(const Trends& trends) {
  return fmt::format("{} series over {}, from {} to {}", trends.series.size(),
                     count_of(trends.revisions.size(), "revision"), trends.revisions.front().label(),
                     trends.revisions.back().label());
}

std::string describe_machine_of(const Series& series) {
  return "machine: " + (series.identity.machine.empty() ? "not recorded" : series.identity.machine);
}

std::string describe_step(const Trends& trends, const Series& series, const Change& change) {
  const std::string& unit = series.identity.unit;
  return fmt::format("{}{}: {} -> {}{} in {}..{}{}", change.step.confirmed ? "" : "may have ", change.verdict,
                     format_score(change.step.before, unit), format_score(change.step.after, unit),
                     change.improvement ? fmt::format(" ({})", change_in(series, *change.improvement)) : "",
                     trends.revisions[change.last_before].label(), trends.revisions[change.first_after].label(),
                     change.step.confirmed ? "" : "; too recent to tell from an outlier");
}

std::string describe_state(const Trends& trends, const Series& series) {
  std::string text;
  if (series.new_workload && !series.revisions.empty())
    text = "new workload since " + trends.revisions[series.revisions.front()].label();
  if (series.failures.empty()) return text;
  return fmt::format("{}{}failed at {}, last at {}", text, text.empty() ? "" : "; ",
                     count_of(series.failures.size(), "revision"), trends.revisions[series.failures.back()].label());
}

std::string trends_text(const Trends& trends) {
  std::string text;
  for (const std::string& warning : trends.warnings) text += fmt::format("warning: {}\n", printable(warning));
  return text + printable(describe_extent(trends)) + '\n' + series_table(trends) + change_list(trends);
}

}  // namespace whyslow::history
