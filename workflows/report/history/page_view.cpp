#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/escape.h"
#include "workflows/report/history/views.h"
#include "workflows/report/wording.h"

namespace whyslow::history {
namespace {

constexpr std::string_view kPageStart = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Benchmark history</title>
<style>
:root { color-scheme: light dark; --line: #2f6fba; --faint: #777; --regressed: #c8372d; --improved: #1d8348; }
@media (prefers-color-scheme: dark) { :root { --line: #79b0f0; --faint: #aaa; --regressed: #ff8177; --improved: #5fd08c; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { content-visibility: auto; contain-intrinsic-size: auto 18rem; border-top: 1px solid #8884; padding: .75rem 0; }
h2, h3, p { margin: .3rem 0; } h2 { margin-top: 1.5rem; } small { color: var(--faint); }
.command { display: flex; gap: 1rem; align-items: start; background: #8882; padding: .4rem .6rem; margin: .3rem 0; }
pre { flex: 1; white-space: pre-wrap; margin: 0; user-select: all; font-size: 13px; } button { font: inherit; flex: none; }
figure { display: grid; grid-template: 140px auto / auto minmax(0, 1fr); gap: 4px 6px; margin: .5rem 0; color: var(--faint); font-size: 12px; }
figure > div { display: flex; justify-content: space-between; gap: 0 1rem; } .scores { flex-direction: column; text-align: right; }
.dates { grid-column: 2; } .dates :last-child { text-align: right; } time { display: block; }
svg { overflow: visible; } figure > svg { width: 100%; height: 100%; box-shadow: -1px 1px #8886; }
polyline { fill: none; stroke: var(--line); vector-effect: non-scaling-stroke; } circle { fill: var(--line); }
rect { fill: currentColor; opacity: .25; } .failure { stroke: var(--regressed); stroke-width: 2; }
.regressed { color: var(--regressed); } .improved { color: var(--improved); } a { color: inherit; }
</style>
<script>
addEventListener("click", async ({ target }) => {
  if (!target.matches("button")) return;
  getSelection().selectAllChildren(target.previousSibling);
  target.textContent = "Press Ctrl-C";
  await navigator.clipboard?.writeText(target.previousSibling.textContent).then(() => target.textContent = "Copied", () => {});
});
</script>
<h1>Benchmark history</h1>
)html";

std::string_view date_of(const Revision& revision) {
  return std::string_view(revision.time).substr(0, revision.time.find('T'));
}

// All charts share the axis of revisions. Places are percentages, so that text and dots keep their size on any screen.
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
    std::string marks;
    for (const Change& change : series_.changes) {
      marks += fmt::format(R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" height="100%"/>)", change.verdict,
                           x(change.last_before), std::max(0.5, x(change.first_after) - x(change.last_before)));
    }
    for (const std::size_t revision : series_.failures) {
      marks += fmt::format(
          R"(<line class="failure" x1="{0:.2f}%" x2="{0:.2f}%" y1="92%" y2="100%"><title>failed at {1}</title></line>)",
          x(revision), escape_html(trends_.revisions[revision].label()));
    }
    const auto score = [&](double value) { return escape_html(format_score(value, series_.identity.unit)); };
    const std::size_t last = trends_.revisions.size() - 1;
    return fmt::format(R"(<figure><div class="scores"><span>{}</span><span>{}</span></div>)"
                       R"(<svg role="img" aria-label="{}">{}{}{}</svg><div class="dates">{}{}{}</div></figure>)",
                       score(high_), score(low_), escape_html(series_.title()), marks, line(), dots(), tick(0),
                       last > 3 ? tick(last / 2) : "", last > 0 ? tick(last) : "");
  }

 private:
  double x(std::size_t revision) const { return 100 * (revision + 0.5) / trends_.revisions.size(); }
  double y(double score) const { return 100 * (high_ - score) / (high_ - low_); }

  std::string tick(std::size_t number) const {
    const Revision& revision = trends_.revisions[number];
    return fmt::format("<span><time>{}</time>{}</span>", escape_html(date_of(revision)),
                       revision.commit.empty() ? "" : escape_html(revision.label()));
  }

  // In thousandths, which are short to write.
  std::string line() const {
    std::string points;
    for (std::size_t at = 0; at < series_.scores.size(); ++at) {
      points +=
          fmt::format("{},{} ", std::lround(10 * x(series_.revisions[at])), std::lround(10 * y(series_.scores[at])));
    }
    return fmt::format(R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none"><polyline points="{}"/></svg>)",
                       points);
  }

  // With the commit as a tooltip, while there is room to point at one.
  std::string dots() const {
    constexpr std::size_t kMostDots = 150;
    std::string svg;
    for (std::size_t at = 0; at < series_.scores.size() && series_.scores.size() <= kMostDots; ++at) {
      const Revision& revision = trends_.revisions[series_.revisions[at]];
      const std::string tip = fmt::format("{}: {} {} {}", format_score(series_.scores[at], series_.identity.unit),
                                          date_of(revision), revision.label(), revision.subject);
      svg += fmt::format(R"(<circle cx="{:.1f}%" cy="{:.1f}%" r="3"><title>{}</title></circle>)",
                         x(series_.revisions[at]), y(series_.scores[at]), escape_html(tip));
    }
    return svg;
  }

  const Trends& trends_;
  const Series& series_;
  double low_ = 0;
  double high_ = 1;
};

std::string dated_step(const Trends& trends, const Series& series, const Change& change) {
  return escape_html(
      fmt::format("{} ({})", describe_step(trends, series, change), date_of(trends.revisions[change.first_after])));
}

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
    html += fmt::format("<p class=\"{}\">{}</p>", change.verdict, dated_step(trends, series, change));
    if (!change.note.empty()) html += fmt::format("<p>{}</p>", escape_html(change.note));
    if (change.bisect.empty()) continue;
    html += fmt::format(R"(<div class="command"><pre>{}</pre><button>Copy</button></div>)", escape_html(change.bisect));
  }
  return html + "</section>\n";
}

std::string change_index(const Trends& trends) {
  std::string items;
  for (const auto& [number, change] : changes_newest_first(trends)) {
    const Series& series = trends.series[number];
    items += fmt::format("<li><a href=\"#series-{}\">{}</a> <span class=\"{}\">{}</span>\n", number,
                         escape_html(series.title()), change->verdict, dated_step(trends, series, *change));
  }
  return items.empty() ? "<p>No steps.</p>\n"
                       : "<h2>Steps</h2><small>Newest first; positive is worse.</small><ul>\n" + items + "</ul>\n";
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
