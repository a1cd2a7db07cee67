#include "workflows/explain/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "workflows/explain/wording.h"

namespace whyslow::explain {
namespace {

constexpr size_t kMostFindings = 12;
constexpr size_t kMostHotLines = 5;
constexpr size_t kMostPlaces = 3;

size_t dearer_side(const Blame& blame) { return blame.change.delta() > 0 ? kHead : kBase; }

// An edit that only calls a new function, or stops calling a deleted one, is better told by that function's name.
std::optional<FunctionId> added_callee(const Inquiry& inquiry, const Blame& blame) {
  if (blame.suspect.link != Link::on_stack) return std::nullopt;
  for (const CallCosts::Call& call : inquiry.calls.calls_from(blame.suspect.function)) {
    if (!inquiry.histories.of(call.callee).one_sided()) continue;
    const double part = change_in(call.cost) / blame.change.delta();
    const bool is_all_new_work = part <= 1.3 && !inquiry.tree().function(call.callee).inlined;
    if (part >= 0.7 && (is_all_new_work || inquiry.tree().is_entry(call.caller))) return call.callee;
  }
  return std::nullopt;
}

// The user of an edited declaration under which most of the extra memory is allocated.
std::optional<FunctionId> owner_of_memory(const Inquiry& inquiry, const Ledger& memory, double direction) {
  const CallTree& tree = inquiry.tree();
  std::map<FunctionId, double> growth;
  memory.each_change({}, [&](size_t, const Charge& charge, double bytes) {
    NodeId node = charge.node;
    while (node != NodeId::root && inquiry.histories.of(tree.node(node).function).uses.empty())
      node = tree.node(node).parent;
    growth[tree.node(node).function] += std::copysign(1, direction) * bytes;
  });
  const auto most = std::ranges::max_element(growth, {}, [](const auto& entry) { return entry.second; });
  if (most == growth.end() || tree.is_entry(most->first) || most->second < 0.2 * memory.change().cost())
    return std::nullopt;
  return most->first;
}

FunctionId function_to_name(const Inquiry& inquiry, const Blame& blame, const Description& description) {
  // Pages fault in whichever code touches them first, but their number is set where the memory is obtained.
  if (description.is_page_faults && blame.suspect.link == Link::declaration) {
    for (const Ledger* memory : {&inquiry.books.peak_bytes, &inquiry.books.bytes}) {
      if (const auto owner = owner_of_memory(inquiry, *memory, blame.change.delta())) return *owner;
    }
  }
  return added_callee(inquiry, blame).value_or(blame.suspect.function);
}

std::optional<size_t> edit_behind(const Inquiry& inquiry, const Blame& blame, FunctionId named) {
  const Suspect& suspect = blame.suspect;
  if (suspect.link == Link::on_stack || (suspect.link == Link::off_stack && !suspect.edit))
    return nearest_edit(inquiry, suspect.function, blame.nodes(inquiry), dearer_side(blame)).edit;
  if (suspect.link == Link::declaration && !inquiry.histories.of(named).uses.empty())
    return inquiry.histories.declaration_used_by(named);
  return suspect.edit;
}

std::optional<Cause> cause_of(const Inquiry& inquiry, const Blame& blame, FunctionId named) {
  const std::optional<size_t> edit = edit_behind(inquiry, blame, named);
  if (!edit) return std::nullopt;
  const changes::Edit& made = inquiry.histories.changes().edits[*edit];
  return Cause{made.head.file.empty() ? made.base.file : made.head.file, made.line, made.commit, made.subject,
               made.hunk};
}

std::vector<HotLine> hot_lines(const Inquiry::LineCosts& costs, const changes::SourceLines& sources) {
  std::vector<HotLine> lines;
  for (const auto& [place, cost] : costs) {
    if (place.second > 0) lines.push_back({std::string(place.first), place.second, "", cost});
  }
  std::ranges::stable_sort(lines, std::greater(), &HotLine::cost);
  lines.resize(std::min(lines.size(), kMostHotLines));
  for (HotLine& line : lines) line.text = line_text(sources, line.file, line.line);
  return lines;
}

// "measure_font (80 ms more) and draw_line (20 ms less)": the functions other than the named one that hold the cost.
std::string places_of_cost(const Inquiry& inquiry, const Blame& blame, FunctionId named) {
  std::map<FunctionId, double> by_site;
  const CallTree& tree = inquiry.tree();
  for (const size_t number : blame.accounts) {
    const Account& account = inquiry.accounts[number];
    FunctionId site = account.site;
    // Small inlined pieces are told as the function that holds them.
    if (std::abs(account.change.delta()) < 0.5 * std::abs(blame.change.delta())) {
      for (NodeId at = account.heaviest; site != named && tree.function(site).inlined && at != NodeId::root;
           at = tree.node(at).parent) {
        site = tree.node(at).function;
      }
    }
    by_site[site] += account.change.delta();
  }
  std::vector<std::pair<FunctionId, double>> sites(by_site.begin(), by_site.end());
  std::ranges::stable_sort(sites, std::greater(), [](const auto& site) { return std::abs(site.second); });
  std::vector<std::string> places;
  for (const auto& [site, delta] : sites) {
    if (places.size() == kMostPlaces || std::abs(delta) < 0.2 * std::abs(blame.change.delta())) break;
    // A change against the finding's own means something only beside the larger one that it offsets.
    const bool offsets_nothing_told = places.empty() && delta / blame.change.delta() < 0;
    if (site == named || site == blame.suspect.function || offsets_nothing_told) continue;
    places.push_back(
        fmt::format("{} ({})", inquiry.tree().function(site).name, more_or_less(delta, inquiry.ledger.unit)));
  }
  return listed(places);
}

void add_link_evidence(const Inquiry& inquiry, const Blame& blame, FunctionId named, Finding& finding) {
  const Suspect& suspect = blame.suspect;
  const changes::Changes& changes = inquiry.histories.changes();
  const std::string& suspect_name = inquiry.tree().function(suspect.function).name;
  std::vector<std::string>& evidence = finding.evidence;
  if (const std::string places = places_of_cost(inquiry, blame, named); !places.empty()) {
    evidence.push_back(suspect.link == Link::off_stack
                           ? "the cost shows in " + places + ", outside this function; its change is the likely cause"
                           : "the cost shows in " + places);
  }
  if (named != suspect.function && suspect.link == Link::on_stack) {
    evidence.push_back(
        fmt::format("it is {} {}", blame.change.delta() > 0 ? "new, and called from" : "gone from", suspect_name));
  } else if (named != suspect.function) {
    evidence.push_back(fmt::format("it allocates the memory, which {} is the first to touch", suspect_name));
  }
  if (suspect.link == Link::declaration && suspect.edit && !changes.edits[*suspect.edit].declares.empty()) {
    const FunctionId user = named == suspect.function ? suspect.user : named;
    std::vector<size_t> edits = inquiry.histories.of(user).uses;
    // The one that is shown as the cause goes first.
    edits.insert(edits.begin(), edit_behind(inquiry, blame, named).value_or(*suspect.edit));
    std::vector<std::string> names;
    for (const size_t edit : edits) {
      const std::vector<std::string>& declared = changes.edits[edit].declares;
      if (!declared.empty() && names.size() < kMostPlaces && std::ranges::count(names, declared.front()) == 0) {
        names.push_back(declared.front());
      }
    }
    const bool used_elsewhere = user != named && user != FunctionId::none;
    evidence.push_back(fmt::format("the declaration of {} changed{}", listed(names),
                                   used_elsewhere ? ", as used in " + inquiry.tree().function(user).name : ""));
  }
  if (suspect.link == Link::build && !changes.flags.empty()) evidence.push_back(flags_sentence(changes));
  const History& history = inquiry.histories.of(named);
  if (suspect.link == Link::none && history.code_is_same && finding.kind == Mechanism::cpu) {
    evidence.emplace_back(history.moved
                              ? "its machine code is identical, at another address: code layout is a possible "
                                "cause, as are more calls or other data"
                              : "its machine code is identical: it gets more calls or other data, or finds "
                                "the caches colder");
  }
}

Finding write_finding(const Inquiry& inquiry, const Blame& blame, const Usage& usage) {
  Description description = describe_mechanism(inquiry, blame, usage);
  const FunctionId named = function_to_name(inquiry, blame, description);
  const Function& function = inquiry.tree().function(named);
  const double delta = blame.change.delta();
  Finding finding{
      .function = function.name,
      .file = function.files.empty() ? "" : function.files.front(),
      .line = function.line,
      .changed = inquiry.histories.changed(named),
      .cause = cause_of(inquiry, blame, named),
      .kind = description.kind,
      .unit = &inquiry.ledger == &inquiry.books.peak_bytes ? "bytes" : unit_per_operation(inquiry.ledger.unit),
      .delta = delta,
      .interval = {delta - blame.margin, delta + blame.margin},
      .evidence = std::move(description.sentences)};
  const changes::Definition* definition = inquiry.histories.of(named).definition;
  if (definition != nullptr && definition->first_line > 0) {
    finding.file = definition->file;
    finding.line = definition->first_line;
  }
  // The path to where the cost lies, cut at the named function where that is on it.
  for (const FunctionId frame : inquiry.tree().path_to(inquiry.accounts[blame.accounts.front()].heaviest)) {
    finding.stack.push_back(inquiry.tree().function(frame).name);
    if (frame == named) break;
  }
  const bool is_on_stack = !finding.stack.empty() && finding.stack.back() == finding.function;
  const FunctionId costly = is_on_stack ? named : inquiry.accounts[blame.accounts.front()].site;
  const auto lines = inquiry.line_costs(costly, blame.nodes(inquiry));
  finding.base_lines = hot_lines(lines[kBase], inquiry.histories.changes().base_lines);
  finding.head_lines = hot_lines(lines[kHead], inquiry.histories.changes().head_lines);
  add_link_evidence(inquiry, blame, named, finding);
  return finding;
}

}  // namespace

std::vector<Finding> write_findings(const Inquiry& inquiry, const std::vector<Blame>& blames, double whole_change,
                                    const Usage& usage) {
  std::vector<double> sizes;
  sizes.reserve(blames.size());
  for (const Blame& blame : blames) sizes.push_back(std::abs(blame.change.delta()));
  std::ranges::sort(sizes, std::greater());
  const double least = sizes.size() > kMostFindings ? sizes[kMostFindings - 1] : 0;

  std::vector<Finding> findings;
  for (const Blame& blame : blames) {
    if (std::abs(blame.change.delta()) < least) continue;
    Finding& finding = findings.emplace_back(write_finding(inquiry, blame, usage));
    finding.share = whole_change == 0 ? 0 : finding.delta / whole_change;
  }
  return findings;
}

std::string flags_sentence(const changes::Changes& changes) {
  if (changes.flags.empty()) return "";
  const auto& [removed, added, files] = changes.flags.front();
  const std::string before = fmt::format("{}", fmt::join(removed, " "));
  const std::string after = fmt::format("{}", fmt::join(added, " "));
  return "the compiler's settings changed: " + (before.empty()  ? after + " was added"
                                                : after.empty() ? before + " was removed"
                                                                : before + " became " + after);
}

}  // namespace whyslow::explain
