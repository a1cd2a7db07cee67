#include "workflows/diagnose/explain/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/profile/jvm_marks.h"
#include "collectors/profile/wait_marks.h"
#include "support/text.h"
#include "workflows/diagnose/explain/amounts.h"
#include "workflows/diagnose/explain/suspects.h"

namespace whyslow::explain {
namespace {

constexpr size_t kMostHotLines = 5;
constexpr size_t kMostSitesTold = 3;
constexpr double kSiteWorthTelling = 0.2;  // Of the finding, so that three sites can hold most of it.

std::vector<HotLine> hot_lines(const Breakdown::LineCosts& costs, const changes::SourceLines& sources) {
  std::vector<HotLine> lines;
  for (const auto& [place, cost] : costs) {
    if (place.second > 0) lines.push_back({std::string(place.first), place.second, "", cost});
  }
  std::ranges::stable_sort(lines, std::greater(), &HotLine::cost);
  lines.resize(std::min(lines.size(), kMostHotLines));
  for (HotLine& line : lines) {
    const auto file = sources.find(line.file);
    if (file != sources.end() && file->second.contains(line.line)) line.text = file->second.at(line.line);
  }
  return lines;
}

// Its thread may only have run beside the one that held the benchmark up.
bool is_guessed(const CostTable& table, size_t side, const CostSample& sample) {
  return table.label_of(side, sample, kWakerLabel) == kGuessedWaker;
}

std::string_view last_frame(const CostTable& table, size_t side, const CostSample& sample) {
  const Profile& profile = *table.sides[side].placement->profile;
  return sample.stack == StackId::root ? "" : profile.function(profile.node(sample.stack).frame);
}

// It belongs to its function, or to any that is inlined there.
bool is_in_inlined_code(const CostTable& table, size_t side, const CostSample& sample) {
  return last_frame(table, side, sample) == kInlinedCodeFrame;
}

bool has_doubtful_place(const CostTable& table, size_t side, const CostSample& sample) {
  return is_guessed(table, side, sample) || is_in_inlined_code(table, side, sample);
}

bool is_mostly(const Breakdown& breakdown, const Place& place, decltype(is_guessed) holds) {
  double part = 0;
  breakdown.table.each_change(place.nodes(breakdown), [&](size_t side, const CostSample& sample, double cost) {
    part += holds(breakdown.table, side, sample) ? cost : 0;
  });
  return part / place.change.delta() >= kMost;
}

// Time that the sampler missed is placed by thread dumps, which find a thread only after it may have left a callee.
bool may_lie_in_a_callee(const Breakdown& breakdown, const Place& place) {
  constexpr double kNearlyAll = 0.9;  // Samples that are lost at random leave more of a function's own time.
  const CallTree& tree = breakdown.tree();
  double unsampled = 0;
  breakdown.table.each_change(place.nodes(breakdown), [&](size_t side, const CostSample& sample, double cost) {
    if (tree.node(sample.node).function == place.function &&
        last_frame(breakdown.table, side, sample) == kUnsampledFrame)
      unsampled += cost;
  });
  if (unsampled / place.change.delta() < kNearlyAll) return false;
  for (size_t id = 1; id < tree.node_count(); ++id) {
    if (tree.node(tree.node(static_cast<NodeId>(id)).parent).function == place.function) return true;
  }
  return false;
}

// Whether the cost that it seems to lack on one side may lie there among the inlined code of a caller.
bool may_hide_in_a_caller(const Breakdown& breakdown, const Place& place) {
  if (!breakdown.tree().function(place.function).inlined) return false;
  std::set<NodeId> callers;
  const NodeFilter is_own = place.nodes(breakdown);
  for (NodeId at = place.heaviest.heaviest; at != NodeId::root; at = breakdown.tree().node(at).parent) {
    if (!is_own(at)) callers.insert(at);
  }
  const size_t cheaper = place.change.delta() > 0 ? kBase : kHead;
  double hidden = 0;
  breakdown.table.each({}, [&](size_t side, const CostSample& sample, double cost) {
    if (side == cheaper && callers.contains(sample.node) && is_in_inlined_code(breakdown.table, side, sample))
      hidden += cost;
  });
  return hidden > 0 && hidden >= std::abs(place.change.delta()) - place.margin;
}

// "measure_font (80 ms more) and draw_line (20 ms less)": the functions other than the named one that hold the cost.
std::string sites_of_cost(const Breakdown& breakdown, const Place& place) {
  std::map<FunctionId, double> by_function;
  breakdown.table.each_change(place.nodes(breakdown), [&](size_t side, const CostSample& sample, double cost) {
    if (!has_doubtful_place(breakdown.table, side, sample))
      by_function[breakdown.sites[breakdown.site_of_node[index(sample.node)]].function] += cost;
  });
  by_function.erase(place.function);
  std::vector<std::pair<FunctionId, double>> sites(by_function.begin(), by_function.end());
  std::ranges::stable_sort(sites, std::greater(), [](const auto& site) { return std::abs(site.second); });
  std::vector<std::string> told;
  for (const auto& [function, delta] : sites) {
    const double part = delta / place.change.delta();
    if (told.size() == kMostSitesTold || std::abs(part) < kSiteWorthTelling) break;
    // A change against the finding's own means something only beside the larger one that it offsets.
    if (told.empty() && part < 0) continue;
    told.push_back(
        fmt::format("{} ({})", breakdown.tree().function(function).name, more_or_less(delta, breakdown.table.unit)));
  }
  return listed(told);
}

Cause cause_of(const changes::Edit& edit) {
  return {edit.head.file.empty() ? edit.base.file : edit.head.file, edit.line, edit.commit, edit.subject, edit.hunk};
}

// Its edits did not make the other process slower.
bool waits_for_unseen_process(const Finding& finding) { return contains(finding.evidence.at(0), kUnseenProcess); }

void name_suspect(const Breakdown& breakdown, const Place& place, const std::vector<Suspect>& suspects,
                  Finding& finding) {
  const changes::Changes& changes = breakdown.functions.changes();
  const FunctionChange& change = breakdown.functions.of(place.function);
  const std::vector<size_t>& edits = change.edits.empty() ? change.uses : change.edits;
  if (edits.empty() || change.code_is_same) return;
  const changes::Edit& edit =
      changes.edits[std::ranges::max(edits, {}, [&](size_t at) { return suspects[at].weight(); })];
  finding.certainty = Certainty::suspected;
  finding.cause = cause_of(edit);
  for (const size_t other : edits) {
    // Both halves of a move.
    const changes::Edit& half = changes.edits[other];
    if (&half != &edit && !edit.identifiers.empty() && half.identifiers == edit.identifiers)
      finding.tied.push_back(cause_of(half));
  }
}

}  // namespace

Finding describe_place(const Breakdown& breakdown, const Place& place, const Usage& usage) {
  const Function& function = breakdown.tree().function(place.function);
  const double delta = place.change.delta();
  Finding finding{
      .function = function.name,
      .file = function.files.empty() ? "" : function.files.front(),
      .line = function.line,
      .changed = breakdown.functions.changed(place.function),
      .unit = &breakdown.table == &breakdown.tables.peak_bytes ? "bytes" : unit_per_operation(breakdown.table.unit),
      .delta = delta,
      .interval = {delta - place.margin, delta + place.margin}};
  const changes::Definition* definition = breakdown.functions.of(place.function).definition;
  if (definition != nullptr && definition->first_line > 0) {
    finding.file = definition->file;
    finding.line = definition->first_line;
  }
  if (delta == 0) return finding;

  // The path to where the cost lies, cut at the named function where that is on it.
  for (const FunctionId frame : breakdown.tree().path_to(place.heaviest.heaviest)) {
    finding.stack.push_back(breakdown.tree().function(frame).name);
    if (frame == place.function) break;
  }
  const bool is_on_stack = !finding.stack.empty() && finding.stack.back() == finding.function;
  const auto lines =
      breakdown.line_costs(is_on_stack ? place.function : place.heaviest.function, place.nodes(breakdown));
  finding.base_lines = hot_lines(lines[kBase], breakdown.functions.changes().base_lines);
  finding.head_lines = hot_lines(lines[kHead], breakdown.functions.changes().head_lines);

  Description description = describe_mechanism(breakdown, place, usage, is_on_stack);
  finding.kind = description.kind;
  finding.evidence = std::move(description.sentences);
  if (may_lie_in_a_callee(breakdown, place))
    finding.evidence.emplace_back("no sample saw this time: it lies in this function, or in one that it calls");
  // A JIT compiler may move the clearing of a new object into the next inlined call.
  if (finding.kind == Mechanism::alloc && breakdown.tables.allocates_inline) return finding;
  if (const std::string sites = sites_of_cost(breakdown, place); !sites.empty())
    finding.evidence.push_back("the cost shows in " + sites);
  return finding;
}

std::vector<Finding> write_findings(const Breakdown& breakdown, const std::vector<Place>& places, double whole_change,
                                    const Usage& usage) {
  const std::vector<Suspect> suspects = weigh_suspects(breakdown);
  std::vector<Finding> findings;
  std::vector<size_t> bystanders;
  for (const Place& place : places) {
    Finding& finding = findings.emplace_back(describe_place(breakdown, place, usage));
    finding.share = whole_change == 0 ? 0 : finding.delta / whole_change;
    if (!waits_for_unseen_process(finding)) name_suspect(breakdown, place, suspects, finding);
    // The samples of a method that allocates are never in doubt.
    if ((!finding.cause &&
         (is_mostly(breakdown, place, is_in_inlined_code) || may_lie_in_a_callee(breakdown, place))) ||
        (finding.kind != Mechanism::alloc && may_hide_in_a_caller(breakdown, place))) {
      findings.pop_back();
      continue;
    }
    if (!finding.cause && is_mostly(breakdown, place, is_guessed)) bystanders.push_back(findings.size() - 1);
    const FunctionChange& change = breakdown.functions.of(place.function);
    if (!change.code_is_same || finding.kind != Mechanism::cpu) continue;
    finding.evidence.push_back(fmt::format("its machine code is identical{}: it may get more calls or other data{}",
                                           change.moved ? ", at another address" : "",
                                           change.moved ? ", or code layout may matter" : ""));
  }
  // A guess is told only for want of anything better.
  if (bystanders.size() < findings.size()) {
    for (auto at = bystanders.rbegin(); at != bystanders.rend(); ++at) findings.erase(findings.begin() + *at);
  }
  return findings;
}

}  // namespace whyslow::explain
