#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flamegraph/escape.h"
#include "workflows/history/views.h"
#include "workflows/report/wording.h"

namespace whyslow::history {
namespace {

constexpr std::string_view kPageStart = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Benchmark history</title>
<style>
:root { color-scheme: light dark; --line: #2f6fba; --faint: #777; --regressed: #c8372d; --improved: #1d8348; }
@media (prefers-color-scheme: dark) { :root { --line: #79b0f0; --faint: #aaa; --regressed: #ff8177; --improved: #5fd08c; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { content-visibility: auto; contain-intrinsic-size: auto 18rem; border-top: 1px solid #8884; padding: .75rem 0; }
h2, h3, p { margin: .3rem 0; } h2 { margin-top: 1.5rem; } small { color: var(--faint); }
pre { white-space: pre-wrap; background: #8882; padding: .4rem .6rem; margin: .3rem 0; user-select: all; font-size: 13px; }
svg { width: 100%; } text { fill: var(--faint); font-size: 12px; }
polyline { fill: none; stroke: var(--line); } circle { fill: var(--line); }
rect { fill: currentColor; opacity: .25; } .axis { fill: none; stroke: #8886; } .failure { stroke: var(--regressed); stroke-width: 2; }
.regressed { color: var(--regressed); } .improved { color: var(--improved); } a { color: inherit; }
</style>
<h1>Benchmark history</h1>
)";

// All charts share the axis of revisions.
class Chart {
 public:
  Chart(const Trends& trends, const Series& series) : trends_(trends), series_(series) {
    if (series.scores.empty()) return;
    const auto [low, high] = std::ranges::minmax(series.scores);
    // The height is at least 10% of the score, so that noise looks flat.
    const double margin = std::max({(high - low) * 0.05, (0.1 * std::abs(high) - (high - low)) / 2, 1e-300});
    low_ = low >= 0 ? std::max(0.0, low - margin) : low - margin;
    high_ = high + margin;
  }

  std::string draw() const {
    std::string svg =
        fmt::format(R"(<svg viewBox="0 0 960 170" role="img" aria-label="{}">)", escape_html(series_.title()));
    svg += fmt::format(R"(<path class="axis" d="M{} {}V{}H{}"/>)", kLeft, kTop, kBottom, kRight);
    svg += text(kLeft - 6, kTop + 8, "end", format_score(high_, series_.identity.unit));
    svg += text(kLeft - 6, kBottom, "end", format_score(low_, series_.identity.unit));
    svg += text(kLeft, kBottom + 18, "start", trends_.revisions.front().label());
    svg += text(kRight, kBottom + 18, "end", trends_.revisions.back().label());
    for (const Change& change : series_.changes) {
      svg += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)", change.verdict,
                         x(change.last_before), kTop, std::max(3.0, x(change.first_after) - x(change.last_before)),
                         kBottom - kTop);
    }
    for (const std::size_t revision : series_.failures) {
      svg += fmt::format(R"(<path class="failure" d="M{:.1f} {}v-10"><title>failed at {}</title></path>)", x(revision),
                         kBottom, escape_html(trends_.revisions[revision].label()));
    }
    return svg + line() + dots() + "</svg>";
  }

 private:
  static constexpr int kLeft = 110, kRight = 950, kTop = 8, kBottom = 145;

  double x(std::size_t revision) const {
    return kLeft + (kRight - kLeft) * (revision + 0.5) / trends_.revisions.size();
  }
  double y(double score) const { return kBottom - (kBottom - kTop) * (score - low_) / (high_ - low_); }

  static std::string text(int x, int y, std::string_view anchor, std::string_view content) {
    return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>)", x, y, anchor, escape_html(content));
  }

  std::string line() const {
    std::string points;
    for (std::size_t at = 0; at < series_.scores.size(); ++at) {
      points += fmt::format("{},{} ", std::lround(x(series_.revisions[at])), std::lround(y(series_.scores[at])));
    }
    return fmt::format(R"(<polyline points="{}"/>)", points);
  }

  // With the commit as a tooltip, while there is room to point at one.
  std::string dots() const {
    constexpr std::size_t kMostDots = 150;
    std::string svg;
    for (std::size_t at = 0; at < series_.scores.size() && series_.scores.size() <= kMostDots; ++at) {
      const Revision& revision = trends_.revisions[series_.revisions[at]];
      const std::string tip = fmt::format("{}: {} {}", format_score(series_.scores[at], series_.identity.unit),
                                          revision.label(), revision.subject);
      svg += fmt::format(R"(<circle cx="{:.0f}" cy="{:.0f}" r="3"><title>{}</title></circle>)",
                         x(series_.revisions[at]), y(series_.scores[at]), escape_html(tip));
    }
    return svg;
  }

  const Trends& trends_;
  const Series& series_;
  double low_ = 0;
  double high_ = 1;
};

std::string series_section(const Trends& trends, std::size_t number) {
  const Series& series = trends.series[number];
  const std::string state = describe_state(trends, series);
  const std::string direction =
      series.identity.better == "unknown" ? "" : fmt::format("; {} is better", series.identity.better);
  std::string html =
      fmt::format("<section id=\"series-{}\"><h3>{}</h3><small>{}</small>\n{}\n", number, escape_html(series.title()),
                  escape_html(describe_machine_of(series) + direction + (state.empty() ? "" : "; " + state)),
                  Chart(trends, series).draw());
  for (const Change& change : series.changes) {
    html += fmt::format("<p class=\"{}\">{}</p>", change.verdict, escape_html(describe_step(trends, series, change)));
    if (!change.note.empty()) html += fmt::format("<p>{}</p>", escape_html(change.note));
    if (!change.bisect.empty()) html += fmt::format("<pre>{}</pre>", escape_html(change.bisect));
  }
  return html + "</section>\n";
}

std::string change_index(const Trends& trends) {
  std::string items;
  for (const auto& [number, change] : changes_newest_first(trends)) {
    const Series& series = trends.series[number];
    items +=
        fmt::format("<li><a href=\"#series-{}\">{}</a> <span class=\"{}\">{}</span>\n", number,
                    escape_html(series.title()), change->verdict, escape_html(describe_step(trends, series, *change)));
  }
  return items.empty()
             ? "<p>No change points.</p>\n"
             : "<h2>Change points</h2><small>Newest first; positive is better.</small><ul>\n" + items + "</ul>\n";
}

}  // namespace

std::string trends_page(const Trends& trends) {
  std::string html = fmt::format("{}<p>{}</p>\n", kPageStart, escape_html(describe_extent(trends)));
  for (const std::string& warning : trends.warnings)
    html += fmt::format("<p class=\"regressed\">{}</p>\n", escape_html(warning));
  html += change_index(trends) + "<h2>Series</h2>\n";
  for (std::size_t number = 0; number < trends.series.size(); ++number) html += series_section(trends, number);
  return html + "</html>\n";
}

}  // namespace whyslow::history
