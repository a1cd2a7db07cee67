#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "flamegraph/labels.h"
#include "support/columns.h"
#include "support/phrases.h"
#include "support/text.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/headline.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/overview.h"
#include "workflows/report/publish.h"
#include "workflows/report/ranking.h"
#include "workflows/report/screen.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

constexpr size_t kWidestPlot = 44;
constexpr size_t kLongestAlignedName = 40;
constexpr size_t kUnchangedRows = 5;
constexpr size_t kLinesInView = 24;      // After a longer report, the headline has scrolled away.
constexpr double kLeastCutShare = 0.02;  // Nearly every profile has a few cut stacks, which change no answer.

Ink verdict_ink(const Case& entry) {
  if (!entry.verdict || verdict_word(entry) != name_of(*entry.verdict)) return Ink::plain;
  if (entry.verdict == Verdict::failed || entry.verdict == Verdict::regressed) return Ink::red;
  if (entry.verdict == Verdict::improved) return Ink::blue;
  return entry.verdict == Verdict::inconclusive ? Ink::yellow : Ink::plain;
}

std::string screen_name(const Screen& screen, std::string_view function) {
  return shorten_to(flamegraph::short_name(function), screen.width() * 2 / 3);
}

// A strip for each side on one axis, with a heavier mark where more runs fall.
void plot_runs(Screen& screen, const Case& entry) {
  std::vector<double> all;
  for (const auto* side : {&entry.base, &entry.head}) {
    if (*side)
      std::ranges::copy_if((*side)->samples, std::back_inserter(all),
                           [](double score) { return std::isfinite(score); });
  }
  if (all.size() < 3) return;
  const auto [low, high] = std::ranges::minmax(all);
  if (format_score(low, entry.unit) == format_score(high, entry.unit)) return;
  const size_t cells = std::min(kWidestPlot, screen.width() - 20);
  for (const auto& [name, side] : {std::pair("base", &entry.base), std::pair("head", &entry.head)}) {
    if (!*side || (*side)->samples.empty()) continue;
    std::vector<size_t> counts(cells);
    for (const double score : (*side)->samples) {
      if (std::isfinite(score)) ++counts[std::lround((score - low) / (high - low) * (cells - 1))];
    }
    std::string strip;
    for (const size_t count : counts) strip += count == 0 ? "·" : count == 1 ? "∘" : count == 2 ? "•" : "●";
    const std::string spread = (*side)->samples.size() > 1 ? "±" + format_percent((*side)->spread) : "";
    screen.line(2, {{entry.base ? name : "runs", Ink::faint}, {strip}, {spread, Ink::faint}}, 0, 2);
  }
  const std::string last = format_score(high, entry.unit);
  const size_t room = cells - std::min(cells, count_columns(last) + 1);
  screen.line(8, {{pad(format_score(low, entry.unit), room) + " " + last, Ink::faint}});
}

void print_verdict(Screen& screen, const Case& entry) {
  const std::string base = describe_score(entry.base, entry.unit);
  const std::string head = describe_score(entry.head, entry.unit);
  const std::string scores = base + (base.empty() || head.empty() ? "" : " -> ") + head;
  screen.line(0, {{case_title(entry), Ink::bold},
                  {sides_failed_alike(entry) ? "" : scores},
                  {describe_verdict(entry), verdict_ink(entry)}});
}

void print_changed_lines(Screen& screen, std::size_t indent, const Cause& cause) {
  constexpr size_t kMostLines = 6;
  std::vector<std::string_view> lines = split(cause.hunk, "\n");
  std::erase_if(lines, [](std::string_view line) { return line.front() != '+' && line.front() != '-'; });
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), kMostLines))) {
    const std::string text = fmt::format("{} {}", line.front(), trim(line.substr(1)));
    screen.line(indent, {{shorten_to(text, 160), Ink::faint}});
  }
  if (lines.size() > kMostLines)
    screen.line(indent, {{"and " + count_of(lines.size() - kMostLines, "more line"), Ink::faint}});
}

// Half of a move would read as new code, so tied hunks follow the first.
void print_edit(Screen& screen, std::size_t indent, const Finding& finding) {
  constexpr size_t kMostTied = 2;
  print_changed_lines(screen, indent, *finding.cause);
  for (const Cause& hunk : std::span(finding.tied).first(std::min(finding.tied.size(), kMostTied))) {
    screen.line(indent, {{fmt::format("and at {}:", describe_place(hunk.file, hunk.line)), Ink::faint}});
    print_changed_lines(screen, indent, hunk);
  }
  if (finding.tied.size() > kMostTied)
    screen.line(indent, {{"and " + count_of(finding.tied.size() - kMostTied, "more hunk"), Ink::faint}});
}

void print_findings(Screen& screen, const FindingGroup& group) {
  size_t delta_width = 0;
  size_t share_width = 0;
  size_t name_width = 0;
  for (const FindingRow& row : group.rows) {
    delta_width = std::max(delta_width, count_columns(row.delta));
    share_width = std::max(share_width, row.share.size());
    if (row.finding != nullptr)
      name_width = std::max(name_width, count_columns(screen_name(screen, row.finding->function)));
  }
  screen.blank_line();
  screen.line(2, {{std::string(group.heading), Ink::bold}});
  const size_t figures = delta_width + share_width + 4;
  for (const FindingRow& row : group.rows) {
    const Phrase cost{pad(row.delta, delta_width, true) + "  " + pad(row.share, share_width, true)};
    if (row.finding == nullptr) {
      screen.line(2, {cost, {"unexplained", Ink::faint}}, figures, 2);
      continue;
    }
    const Finding& finding = *row.finding;
    const bool is_confirmed = finding.certainty == Certainty::confirmed;
    screen.line(
        2,
        {cost,
         {pad(screen_name(screen, finding.function), std::min(name_width, kLongestAlignedName) + 1), Ink::bold},
         {place_of(finding).empty() ? "" : place_of(finding) + " "},
         {describe_certainty(finding), is_confirmed ? Ink::bold : Ink::yellow},
         {is_confirmed ? "" : "±" + format_score(finding.interval[1] - finding.delta, finding.unit), Ink::faint}},
        figures, 2);
    if (is_confirmed && finding.cause) print_edit(screen, 2 + figures, finding);
    for (const std::string& sentence : finding.evidence) screen.line(2 + figures, {{sentence}});
  }
}

void print_hot_spots(Screen& screen, const HotSpots& kind, const Case& entry) {
  screen.blank_line();
  screen.line(2, {{std::string(name_of(kind.kind)), Ink::bold}, {fmt::format("{} of {}", kind.total, kind.what)}}, 2,
              2);
  for (const HotSpot& spot : kind.spots) {
    screen.line(2,
                {{pad(spot.cost, 9, true) + pad(format_percent(spot.share), 6, true)},
                 {screen_name(screen, spot.function), Ink::bold},
                 {spot.place},
                 {spot.through.empty() ? "" : "mostly in " + spot.through, Ink::faint}},
                17, 2);
  }
  if (kind.kind != ProfileKind::lock) return;
  for (const std::string& lock : describe_locks(entry)) screen.line(4, {{lock}});
}

// Below the repository's root, git would skip the files outside the current folder without a word.
std::string undo_command(const fs::path& patch) {
  if (fs::exists(".git")) return shell_line({{"git", "apply", patch}});
  return "git -C \"$(git rev-parse --show-toplevel)\" " +
         shell_line({{"apply", fs::absolute(patch).lexically_normal()}});
}

void print_explanation(Screen& screen, const Result& result, const Case& entry, const SameCause& cause,
                       const std::vector<HotSpots>& spots, const fs::path& folder) {
  for (const FindingGroup& group : finding_groups(entry.explanation)) print_findings(screen, group);
  screen.line(2, {{cause.others}});
  if (const fs::path patch = undo_patch_file(result, entry); !patch.empty() && !folder.empty())
    screen.line(2, {{"undo it: " + undo_command(folder / patch)}});
  for (const HotSpots& kind : spots) print_hot_spots(screen, kind, entry);
  if (entry.secondary) return;  // Its profiles are parts of those of the main entry.
  const std::vector<std::string> gaps = what_was_not_seen(entry, kLeastCutShare);
  if (!entry.explanation.remarks.empty() || !gaps.empty()) screen.blank_line();
  for (const std::string& remark : entry.explanation.remarks) screen.line(2, {{remark}});
  for (const std::string& gap : gaps) screen.line(2, {{gap, Ink::faint}});
}

// The rows of the table, the most urgent case first. With `folds`, only a few of many unchanged cases have one.
std::vector<size_t> table_rows(const Result& result, bool folds) {
  const auto families = ranked_families(result);
  const auto is_quiet = [&](const std::vector<size_t>& family) {
    return result.cases[family.front()].verdict == Verdict::unchanged &&
           std::ranges::none_of(family, [&](size_t at) { return is_noteworthy(result.cases[at]); });
  };
  const bool is_folded = folds && std::cmp_greater(std::ranges::count_if(families, is_quiet), 2 * kUnchangedRows);
  std::vector<size_t> rows;
  size_t quiet = 0;
  for (const std::vector<size_t>& family : families) {
    if (!is_folded || !is_quiet(family) || ++quiet <= kUnchangedRows)
      rows.insert(rows.end(), family.begin(), family.end());
  }
  return rows;
}

void print_table(Screen& screen, const Result& result, size_t first_noted, bool has_page) {
  const std::vector<size_t> rows = table_rows(result, has_page);
  std::vector<Column> columns = case_table(result);
  for (Column& column : columns) {
    const std::vector<std::string> all = std::exchange(column.cells, {});
    for (const size_t at : rows) column.cells.push_back(all[at]);
  }
  std::vector<Ink> inks;
  size_t folded = count_main_cases(result);
  for (const size_t at : rows) {
    const Case& entry = result.cases[at];
    // A further metric stands right below its case, which need not be named again.
    if (entry.secondary && !entry.name.empty())
      columns.front().cells[inks.size()].replace(0, entry.name.size(), 1, ' ');
    inks.push_back(verdict_ink(entry));
    folded -= entry.secondary ? 0 : 1;
  }
  screen.blank_line();
  screen.table(std::move(columns), inks);
  if (folded > 0) screen.line(0, {{fmt::format("and {} more unchanged, which the report lists", folded), Ink::faint}});
  screen.blank_line();
  if (!count_verdicts(result).empty()) screen.line(0, {{"A positive change is worse.", Ink::faint}});
  for (const std::string& note : table_notes(result, first_noted)) screen.line(0, {{note}});
}

void print_measurement(Screen& screen, const Case& entry) {
  plot_runs(screen, entry);
  screen.line(2, {{describe_scoring(entry), Ink::faint}});
  screen.line(2, {{describe_usage(entry), Ink::faint}});
  screen.line(2, {{describe_memory_changes(entry), memory_grew(entry) ? Ink::red : Ink::blue}});
  for (const std::string& note : case_notes(entry)) screen.line(2, {{note}});
}

void print_cases(Screen& screen, const Result& result, const Run* run, const fs::path& folder) {
  const std::vector<std::string> heads = head_names(result);
  const std::vector<SameCause> causes = same_causes(result);
  const bool is_only_case = count_main_cases(result) <= 1;
  for (const size_t at : table_rows(result, false)) {
    const Case& entry = result.cases[at];
    const bool in_full = is_only_case && at == 0;
    if (!in_full && (!has_own_section(entry) || causes[at].first != at)) continue;
    screen.blank_line();
    screen.line(0, {{heads[at], Ink::faint}});
    print_verdict(screen, entry);
    if (in_full) print_measurement(screen, entry);
    print_explanation(screen, result, entry, causes[at], run != nullptr ? hot_spots(*run, at) : std::vector<HotSpots>(),
                      folder);
  }
}

void print_profile_files(Screen& screen, const Case& entry, const fs::path& folder) {
  std::vector<Phrase> files;
  for (const ProfileSummary& profile : entry.profiles) {
    if (!profile.file.empty())
      files.push_back({(files.empty() ? "profiles: " : "") + (folder / profile.file).string()});
  }
  screen.line(0, files, 2, 1);
}

std::string render(const Result& result, const Run* run, const fs::path& folder) {
  Screen screen;
  for (const std::string& warning : result.warnings) screen.line(0, {{"warning:", Ink::yellow}, {warning}}, 2, 1);
  if (result.culprits) {
    for (const Culprit& culprit : *result.culprits) {
      screen.line(0, {{"culprit:"}, {short_commit(culprit.commit), Ink::bold}, {culprit.subject}}, 2, 1);
    }
    if (result.culprits->empty()) screen.line(0, {{"no culprit", Ink::bold}});
  }
  const bool is_suite = count_main_cases(result) > 1;
  const bool is_judged = result.cases.size() > 1 && !count_verdicts(result).empty();
  const bool opens_with_headline = (is_suite && is_judged) || result.unfinished || !result.error.empty();
  const auto print_headline = [&] { screen.line(0, {{headline({result}), Ink::bold}}, 0); };
  const auto print_overview = [&] {
    for (const std::string& sentence : overview(result)) screen.line(0, {{sentence}});
  };
  if (opens_with_headline) print_headline();
  if (is_suite) {
    print_overview();
    print_table(screen, result, 0, !folder.empty());
  }
  print_cases(screen, result, run, folder);
  if (!is_suite && result.cases.size() > 1) print_table(screen, result, 1, false);
  if (!result.growth.empty()) screen.blank_line();
  for (const Growth& growth : result.growth) screen.line(0, {{growth.sentence}});
  if (is_judged && (!opens_with_headline || screen.height() > kLinesInView)) {
    screen.blank_line();
    print_headline();
  }
  if (!is_suite) print_overview();
  if (!folder.empty() && result.cases.size() == 1 && !result.cases[0].base)
    print_profile_files(screen, result.cases[0], folder);
  if (!folder.empty()) screen.line(0, {{"report: " + (folder / "report.html").string()}});
  return std::move(screen).text();
}

}  // namespace

std::string terminal_report(const Result& result, const fs::path& folder) { return render(result, nullptr, folder); }

std::string terminal_report(const Run& run, const fs::path& folder) { return render(run.result, &run, folder); }

}  // namespace whyslow
