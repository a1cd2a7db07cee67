#include <fmt/core.h>

#include <algorithm>

#include "flamegraph/labels.h"
#include "support/columns.h"
#include "support/escape.h"
#include "support/phrases.h"
#include "support/text.h"
#include "workflows/report/finding_text.h"
#include "workflows/report/headline.h"
#include "workflows/report/hot_spots.h"
#include "workflows/report/overview.h"
#include "workflows/report/publish.h"
#include "workflows/report/ranking.h"
#include "workflows/report/table.h"
#include "workflows/report/wording.h"

namespace whyslow {
namespace {

// GitHub takes 65,536 characters in a comment. Each part has its own allowance, so that none can crowd out another.
constexpr size_t kWarningsAllowance = 4'000;
constexpr size_t kTableAllowance = 24'000;
constexpr size_t kNotesAllowance = 4'000;
constexpr size_t kFindingsAllowance = 20'000;
constexpr size_t kLongestInvocation = 800;
constexpr size_t kMostHunkLines = 40;
constexpr size_t kMostTiedHunks = 3;

std::string prose(std::string_view text) { return escape_markdown(shorten_to(text, 500)); }

std::string code(std::string_view text, size_t longest = 160) {
  const std::string shown = printable(valid_utf8(shorten_to(text, longest)));
  if (trim(shown).empty()) return "";
  return shown.find_first_of("`|<") == std::string::npos ? "`" + shown + "`"
                                                         : "<code>" + escape_markdown(shown) + "</code>";
}

// As many of the first blocks as fit.
std::string within(size_t allowance, const std::vector<std::string>& blocks) {
  std::string text;
  size_t taken = 0;
  for (; taken < blocks.size() && text.size() + blocks[taken].size() <= allowance; ++taken) text += blocks[taken];
  if (taken < blocks.size()) text += "\n*There is more than fits here: see report.html.*\n";
  return text;
}

std::vector<std::string> bullets(const std::vector<std::string>& sentences) {
  std::vector<std::string> lines;
  lines.reserve(sentences.size());
  for (const std::string& sentence : sentences) lines.push_back("- " + prose(sentence) + "\n");
  return lines;
}

std::string markdown_table(const Result& result) {
  const std::vector<Column> columns = case_table(result);
  if (columns.size() < 2) return "";  // Names alone: the run was only profiled.
  std::string heading = "\n|";
  std::string rule = "|";
  for (const Column& column : columns) {
    heading += fmt::format(" {} |", column.heading);
    rule += column.is_figure ? " ---: |" : " --- |";
  }
  std::vector<std::string> rows;
  for (const size_t at : ranked_cases(result)) {
    const bool stands_out = has_changed(result.cases[at]) || has_failed(result.cases[at]);
    std::string& row = rows.emplace_back("|");
    for (const Column& column : columns) {
      const std::string cell = column.is_name ? code(column.cells[at]) : prose(column.cells[at]);
      row += stands_out && &column == &columns.back() ? " **" + cell + "** |" : " " + cell + " |";
    }
    row += '\n';
  }
  return heading + "\n" + rule + "\n" + within(kTableAllowance, rows) +
         (count_verdicts(result).empty() ? "" : "\nA positive change is worse.\n");
}

// A source line of backticks would close the fence, so it gets an invisible character first.
std::string folded_hunk(const Cause& cause, bool is_open) {
  std::string text =
      fmt::format("\n<details{}><summary>{}</summary>\n\n```diff\n", is_open ? " open" : "",
                  escape_html(shorten_to(describe_place(cause.file, cause.line) + " " + cause.subject, 200)));
  const std::vector<std::string_view> lines = split(cause.hunk, "\n");
  for (size_t at = 0; at < std::min(lines.size(), kMostHunkLines); ++at) {
    const std::string line = printable(valid_utf8(shorten_to(replace_all(std::string(lines[at]), "\t", "    "), 160)));
    text += (trim(line).starts_with("```") ? "\u200B" : "") + line + '\n';
  }
  return text + (lines.size() > kMostHunkLines ? "…\n" : "") + "```\n\n</details>\n";
}

void add_findings(std::vector<std::string>& blocks, const FindingGroup& group) {
  if (!group.heading.empty()) blocks.push_back(fmt::format("\n**{}**\n", group.heading));
  blocks.emplace_back("\n| cost | share | function | where | why |\n| ---: | ---: | --- | --- | --- |\n");
  for (const auto& [finding, delta, share] : group.rows) {
    if (finding == nullptr) {
      blocks.push_back(fmt::format("| {} | {} | *unexplained* | | |\n", prose(delta), share));
      continue;
    }
    std::string why;
    for (const std::string& sentence : finding->evidence) why += (why.empty() ? "" : "<br>") + prose(sentence);
    blocks.push_back(fmt::format("| {} | {} | {} | {} {} | {} |\n", prose(delta), share,
                                 code(flamegraph::short_name(finding->function)), code(place_of(*finding)),
                                 prose(describe_certainty(*finding)), why));
  }
  for (const FindingRow& row : group.rows) {
    if (row.finding == nullptr || !row.finding->cause || row.finding->cause->hunk.empty()) continue;
    const bool is_confirmed = row.finding->certainty == Certainty::confirmed;
    if (!is_confirmed && &row != &group.rows.front()) continue;
    blocks.push_back(folded_hunk(*row.finding->cause, is_confirmed));
    const std::span<const Cause> tied = row.finding->tied;
    for (const Cause& hunk : tied.first(std::min(tied.size(), kMostTiedHunks)))
      blocks.push_back(folded_hunk(hunk, is_confirmed));
    if (tied.size() > kMostTiedHunks)
      blocks.push_back(
          fmt::format("\n*And {}: see report.html.*\n", count_of(tied.size() - kMostTiedHunks, "more hunk")));
  }
}

void add_hot_spots(std::vector<std::string>& blocks, const HotSpots& kind) {
  blocks.push_back(
      fmt::format("\n| {}: {} | share | function | where | mostly in |\n| ---: | ---: | --- | --- | --- |\n", kind.what,
                  prose(kind.total)));
  for (const HotSpot& spot : kind.spots) {
    blocks.push_back(fmt::format("| {} | {} | {} | {} | {} |\n", prose(spot.cost), format_percent(spot.share),
                                 code(flamegraph::short_name(spot.function)), code(spot.place), code(spot.through)));
  }
}

std::vector<std::string> explanation_blocks(const Run& run) {
  std::vector<std::string> blocks;
  const std::vector<std::string> heads = head_names(run.result);
  const std::vector<SameCause> causes = same_causes(run.result);
  for (const size_t at : ranked_cases(run.result)) {
    const Case& entry = run.result.cases[at];
    if (!has_own_section(entry) || causes[at].first != at) continue;
    blocks.push_back(fmt::format("\n### {} {}\n", code(case_title(entry)), code(heads[at])));
    for (const FindingGroup& group : finding_groups(entry.explanation)) add_findings(blocks, group);
    for (const HotSpots& kind : hot_spots(run, at)) add_hot_spots(blocks, kind);
    blocks.emplace_back("\n");
    if (!causes[at].others.empty()) blocks.push_back("- " + prose(causes[at].others) + "\n");
    if (const fs::path patch = undo_patch_file(run.result, entry); !patch.empty())
      blocks.push_back("- To undo it, give `git apply` the run folder's " + code(patch.native()) + "\n");
    for (const auto& sentences : {entry.base ? std::vector<std::string>() : describe_locks(entry),
                                  entry.explanation.remarks, what_was_not_seen(entry)}) {
      std::ranges::move(bullets(sentences), std::back_inserter(blocks));
    }
  }
  return blocks;
}

}  // namespace

std::string markdown_summary(const Run& run) {
  const Result& result = run.result;
  std::vector<std::string> warnings;
  warnings.reserve(result.warnings.size());
  for (const std::string& warning : result.warnings) warnings.push_back("> **Warning:** " + prose(warning) + "\n\n");

  const std::vector<std::string> summary = bullets(overview(result));
  std::vector<std::string> notes;
  if (contains(result.error, "\n")) notes.push_back("- " + prose(result.error) + "\n");
  for (const Culprit& culprit : result.culprits.value_or(std::vector<Culprit>())) {
    notes.push_back(fmt::format("- Culprit: {} {}\n", code(culprit.commit), prose(culprit.subject)));
  }
  for (const SideDescription& side : result.sides) {
    notes.push_back(fmt::format("- {}: {} {}\n", prose(side.name), code(describe_side(side)),
                                side.subject.empty() ? "" : "“" + prose(side.subject) + "”"));
  }
  std::ranges::move(bullets(table_notes(result)), std::back_inserter(notes));
  for (const Growth& growth : result.growth) notes.push_back("- " + prose(growth.sentence) + "\n");

  return fmt::format("{}## {}\n{}{}\n{}{}\nFlame graphs and details are in report.html.{}\n",
                     within(kWarningsAllowance, warnings), prose(headline(run)),
                     summary.empty() ? "" : "\n" + within(kNotesAllowance, summary), markdown_table(result),
                     within(kNotesAllowance, notes), within(kFindingsAllowance, explanation_blocks(run)),
                     result.invocation.empty() ? "" : " To repeat: " + code(result.invocation, kLongestInvocation));
}

}  // namespace whyslow
