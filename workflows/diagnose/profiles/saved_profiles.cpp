#include "workflows/diagnose/profiles/saved_profiles.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "workflows/diagnose/explain/amounts.h"
#include "workflows/diagnose/explain/explain.h"
#include "workflows/diagnose/profiles/own_folded.h"
#include "workflows/diagnose/profiles/profile_cases.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::diagnosis {
namespace {

ProfileKind kind_of(const SampleType& type) {
  if (type.unit == "bytes" || contains(type.name, "alloc") || contains(type.name, "inuse")) return ProfileKind::alloc;
  if (type.name == sample_type::wall.name || type.name == sample_type::elapsed.name) return ProfileKind::wall;
  const bool is_lock = type.name.starts_with("wait") || type.name == sample_type::lock_held.name ||
                       type.name == "delay" || type.name == "contentions";
  return is_lock ? ProfileKind::lock : ProfileKind::cpu;
}

const SampleType& default_type_of(const Capture& capture) {
  return capture.profile.types()[capture.profile.default_type()];
}

bool has_scores(const std::optional<SideScores>& side) { return side && side->samples.size() > 1; }

bool pools_runs(const Captures& captures) {
  return std::ranges::any_of(captures, [](const auto& entry) {
    const Profile& profile = entry.second.profile;
    return std::ranges::any_of(profile.samples(),
                               [&](const Sample& sample) { return profile.label(sample.labels, label::run) == "1"; });
  });
}

// Keeps the kinds that both sides have in one unit.
void keep_comparable(CaseCaptures& captures, const Result& result) {
  const auto describe = [](const Captures& side) {
    const SampleType& type = default_type_of(side.begin()->second);
    return fmt::format("{} in {}", type.name, type.unit);
  };
  for (Captures* side : {&captures.base, &captures.head}) {
    std::erase_if(*side, [](const auto& entry) { return entry.second.profile.types().empty(); });
  }
  if (captures.base.empty() || captures.head.empty()) return;
  const std::string mismatch = fmt::format("{} has {}, and {} has {}", result.sides[0].revision,
                                           describe(captures.base), result.sides[1].revision, describe(captures.head));
  std::erase_if(captures.base, [&](const auto& entry) {
    return !captures.head.contains(entry.first) ||
           default_type_of(captures.head.at(entry.first)).unit != default_type_of(entry.second).unit;
  });
  std::erase_if(captures.head, [&](const auto& entry) { return !captures.base.contains(entry.first); });
  if (captures.base.empty()) {
    throw Failure("the profiles measure different things: " + mismatch +
                  "\nTake both the same way, or choose with --sample-type.");
  }
}

// Without scores, each side's figure is the total of its profile.
void score_by_totals(Case& entry, const CaseCaptures& captures) {
  if (captures.base.empty() || captures.head.empty()) return;
  const std::string& unit = default_type_of(captures.head.begin()->second).unit;
  entry.unit = explain::unit_per_operation(unit);
  entry.metric = unit == "nanoseconds" ? "time" : default_type_of(captures.head.begin()->second).name;
  const Explanation& explanation = entry.explanation;
  entry.base = SideScores{.median = explanation.base_mean, .samples = {explanation.base_mean}};
  entry.head = SideScores{.median = explanation.head_mean, .samples = {explanation.head_mean}};
  if (explanation.base_mean > 0) entry.improvement = 1 - explanation.head_mean / explanation.base_mean;
}

void say_what_is_known(Case& entry, const CaseCaptures& captures) {
  std::vector<std::string>& remarks = entry.explanation.remarks;
  if (!pools_runs(captures.base) || !pools_runs(captures.head)) {
    remarks.emplace_back(
        "with one profile a side only the error of sampling is known, and runs differ by more than that");
  }
  if (std::ranges::all_of(entry.profiles, [](const ProfileSummary& summary) { return summary.operations.empty(); })) {
    remarks.emplace_back(
        "the amount of work is unknown, so totals are compared as they are; if the sides did different "
        "amounts, as in a fixed time, give --operations");
  }
}

Case paired_case(const Case& base, const Case& head) {
  Case entry = case_without_scores(head);
  entry.profiles = head.profiles;
  for (ProfileSummary summary : base.profiles) {
    summary.side = kBase;
    entry.profiles.push_back(std::move(summary));
  }
  // Cost per operation on one side cannot be set against cost per run on the other.
  const auto is_per_run = [](const ProfileSummary& summary) { return summary.operations.empty(); };
  if (std::ranges::any_of(entry.profiles, is_per_run)) {
    for (ProfileSummary& summary : entry.profiles) summary.operations.clear();
  }
  if (has_scores(base.head) && has_scores(head.head) && base.unit == head.unit) {
    entry.base = base.head;
    entry.head = head.head;
    for (SideScores* side : {&*entry.base, &*entry.head}) side->order.clear();
  }
  return entry;
}

}  // namespace

Run saved_side(const fs::path& folder, std::optional<double> operations) {
  const fs::path whole = fs::weakly_canonical(folder / "");
  const fs::path named = whole.has_filename() ? whole : whole.parent_path();
  const bool is_side = !is_run_folder(folder) && (named.filename() == "base" || named.filename() == "head");
  const Side side = is_side && named.filename() == name_of(kBase) ? kBase : kHead;
  Run run = read_run(is_side ? named.parent_path() : folder);

  std::erase_if(run.result.sides, [&](const SideDescription& described) { return described.name != name_of(side); });
  run.result.sides.resize(1);
  if (run.result.sides.front().revision.empty()) run.result.sides.front().revision = folder.string();
  for (Case& entry : run.result.cases) {
    if (side == kBase) entry.head = entry.base;
    std::erase_if(entry.profiles, [&](const ProfileSummary& summary) { return summary.side != side; });
    for (ProfileSummary& summary : entry.profiles) {
      summary = {.kind = summary.kind, .side = kHead, .operations = summary.operations, .slowdown = summary.slowdown};
      if (operations && summary.operations.empty()) summary.operations = {*operations};
    }
  }
  for (auto& [entry, captures] : run.captures) {
    if (side == kBase) captures.head = std::move(captures.base);
  }
  if (run.captures.empty()) {
    throw Failure(
        fmt::format("{} holds no profiles\nMake them with `whyslow profile` or `whyslow diagnose`.", folder.string()));
  }
  return run;
}

Run side_from_profile(Profile profile, const std::string& name, std::optional<double> operations) {
  if (profile.samples().empty()) throw Failure(name + " holds no samples");
  Capture capture = is_own_folded_file(name) ? restore_folded(profile, name) : Capture{std::move(profile)};
  const ProfileKind kind = kind_of(default_type_of(capture));
  ProfileSummary summary{.kind = kind, .side = kHead};
  if (operations) summary.operations = {*operations};
  Run run;
  run.result.sides = {{.revision = name}};
  run.result.cases = {{.name = fs::path(name).filename().string(), .profiles = {summary}}};
  run.captures[0].head[kind] = std::move(capture);
  return run;
}

Run explain_saved(Result header, Run base, Run head, double threshold) {
  Run run{std::move(header)};
  run.result.threshold = threshold;
  run.result.sides = {base.result.sides.front(), head.result.sides.front()};
  run.result.sides[0].name = "base";
  run.result.sides[1].name = "head";
  const bool are_single = base.captures.size() == 1 && head.captures.size() == 1;
  for (auto& [at, of_head] : head.captures) {
    const Case& head_case = head.result.cases[at];
    const auto partner = std::ranges::find_if(base.captures, [&](const auto& entry) {
      return are_single || case_title(base.result.cases[entry.first]) == case_title(head_case);
    });
    if (partner == base.captures.end()) {
      run.result.warnings.push_back(fmt::format("{} was profiled only in the head", case_title(head_case)));
      continue;
    }
    CaseCaptures& captures = run.captures[run.result.cases.size()];
    // Several heads may share one base.
    captures = {are_single ? std::move(partner->second.head) : Captures(partner->second.head), std::move(of_head.head)};
    keep_comparable(captures, run.result);
    Case& entry = run.result.cases.emplace_back(paired_case(base.result.cases[partner->first], head_case));
    std::erase_if(entry.profiles, [&](const ProfileSummary& summary) { return !captures.head.contains(summary.kind); });
    const bool is_scored = entry.base.has_value();
    if (is_scored) {
      stats::judge(entry, {threshold, stats::kErrorBudget / static_cast<double>(head.captures.size())});
      if (base.result.time != head.result.time || base.result.invocation != head.result.invocation) {
        entry.notes.emplace_back("the sides were not run in turns, so a drift of the machine counts as a change");
      }
    } else {
      entry.base = entry.head = SideScores{};
    }
    entry.explanation = explain::explain({entry, captures, entry.profiles, {}}).explanation;
    if (!is_scored) score_by_totals(entry, captures);
    say_what_is_known(entry, captures);
  }
  if (run.result.cases.empty()) throw Failure("the two run folders have no profiled case in common");
  return run;
}

Run explain_again(const Result& header, const fs::path& folder) {
  Run run = read_run(folder);
  if (std::ranges::all_of(run.captures, [](const auto& entry) { return entry.second.base.empty(); })) {
    throw Failure(fmt::format("{} has no profiles of a base\nGive two run folders or profiles: whyslow diff BASE HEAD",
                              folder.string()));
  }
  const fs::path changes_file = (fs::is_directory(folder) ? folder : folder.parent_path()) / kChangesFile;
  const auto text = try_read_file(changes_file);
  const changes::Changes changes = text ? changes::parse_changes(*text, changes_file.string()) : changes::Changes{};
  run.result.subcommand = header.subcommand;
  run.result.invocation = header.invocation;
  for (const auto& [at, captures] : run.captures) {
    Case& entry = run.result.cases[at];
    if (!entry.explanation.experiments.empty()) continue;  // Profiles cannot overrule what was measured.
    // The saved changes lead to the first head only.
    const bool is_first_head =
        run.result.sides.size() < 3 || !entry.head || entry.head->commit == run.result.sides[1].commit;
    entry.explanation =
        explain::explain({entry, captures, entry.profiles, is_first_head ? changes : changes::Changes{}}).explanation;
  }
  return run;
}

}  // namespace whyslow::diagnosis
