#include "workflows/store/history/intake.h"

#include <fmt/format.h>

#include <chrono>
#include <set>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/phrases.h"
#include "support/text.h"
#include "support/utc.h"
#include "workflows/build/repository.h"
#include "workflows/store/history/rerun.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/run_folder/run.h"
#include "workflows/store/saved/saved_results.h"

namespace whyslow::history {
namespace {

std::unique_ptr<revisions::Repository> current_repository() {
  try {
    return std::make_unique<revisions::Repository>();
  } catch (const Failure&) {
    return nullptr;
  }
}

// It tells series apart, so it leaves out what changes without effect: the host's name, the kernel's patch level.
std::string machine_label(const std::map<std::string, std::string>& facts) {
  std::vector<std::string> parts;
  for (const std::string name : {"cpu", "architecture", "cores", "caches"}) {
    if (!facts.contains(name)) continue;
    parts.push_back(name == "cores" || name == "caches" ? fmt::format("{}: {}", name, facts.at(name)) : facts.at(name));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Entry entry_of(const Case& measured, const IntakeOptions& options) {
  const SideScores& scores = *measured.head;
  return {.name = case_title({measured.name, measured.params}),
          .metric = measured.phase ? fmt::format("{}, {}", measured.metric, *measured.phase) : measured.metric,
          .unit = measured.unit,
          .better = std::string(measured.direction_assumed ? "unknown" : name_of(measured.better)),
          .workload = measured.workload,
          .machine = options.machine.empty() ? machine_label(measured.machine) : "",
          .status = std::string(name_of(scores.status)),
          .median = scores.median,
          .samples = fmt::format("{:.6g}", fmt::join(scores.samples, " "))};
}

// The result as if only this side had been measured, as its head.
Result single_side(const Result& result, const SideDescription& side) {
  const bool is_base = side.name == "base";
  Result single{
      .subcommand = result.subcommand, .invocation = result.invocation, .time = result.time, .machine = result.machine};
  single.sides = {side};
  single.sides.front().name = "head";
  std::set<std::string> titles;
  for (const Case& both : result.cases) {
    const std::optional<SideScores>& scores = is_base ? both.base : both.head;
    if (scores && (scores->status == Status::missing || (!scores->commit.empty() && scores->commit != side.commit)))
      continue;
    if (!titles.insert(case_title(both)).second) continue;
    Case& entry = single.cases.emplace_back(case_without_scores(both));
    entry.head = scores;
    for (ProfileSummary profile : both.profiles) {
      if ((profile.side == kBase) != is_base) continue;
      if (is_base) profile.side = kHead;
      entry.profiles.push_back(std::move(profile));
    }
  }
  return single;
}

class Intake {
 public:
  Intake(const Store& store, const IntakeOptions& options) : store_(store), options_(options) {}

  std::string add(const Result& result, const fs::path& folder) {
    std::string lines;
    for (const SideDescription& side :
         result.sides.empty() ? std::vector{SideDescription{.name = "head"}} : result.sides) {
      // Nothing says which revision the base of two commands or of two files is.
      if (side.name == "base" && side.commit.empty()) continue;
      lines +=
          printable(add_side(single_side(result, side), side.name == "base" ? "" : options_.commit, folder)) + '\n';
    }
    return lines;
  }

 private:
  std::string add_side(Result single, const std::string& given_commit, const fs::path& folder) {
    const SideDescription& side = single.sides.front();
    Record record{.time = single.time,
                  .machine = options_.machine.empty() ? machine_label(single.machine) : options_.machine,
                  .compiler = side.compiler,
                  .rerun = rerun_line(single)};
    for (const Case& entry : single.cases) {
      // A run of `profile` has a side without scores.
      if (!entry.head || (entry.head->status == Status::ok && !has_score(*entry.head))) continue;
      record.entries.push_back(entry_of(entry, options_));
    }
    const bool skipped_some = std::ranges::count(single.cases, Scoring::not_measured, &Case::scoring) > 0;
    std::erase_if(single.cases, [](const Case& entry) { return entry.profiles.empty(); });
    if (record.entries.empty() && single.cases.empty())
      return fmt::format("{} has nothing to keep of {}{}", folder.string(),
                         side.commit.empty() ? side.name : short_commit(side.commit),
                         skipped_some ? ": its cases were not measured. --runs 6 measures them all" : "");
    const std::string content = fingerprint(to_text(record) + (single.cases.empty() ? "" : to_json(single)));
    identify(record, side, given_commit);
    record.id = fmt::format(
        "{}-{}", is_hash(record.commit) ? record.commit.substr(0, 12) : fingerprint(record.commit).substr(4), content);
    // HEAD may have moved since the same file was added.
    const bool commit_guessed = given_commit.empty() && side.commit.empty();
    if (const auto stored = store_.find(commit_guessed ? content : record.id); !stored.empty()) {
      return fmt::format("already there: {}{}", summary_of(stored.front()),
                         stored.front().id == record.id ? "" : "; for another commit, give --commit");
    }
    if (!single.cases.empty()) keep_profiles(record, single, folder);
    const auto now = std::chrono::system_clock::now();
    record.added = std::to_string(std::chrono::nanoseconds(now.time_since_epoch()).count());
    if (record.time.empty()) record.time = format_utc(std::chrono::system_clock::to_time_t(now));
    store_.add(record);
    return "added " + summary_of(record);
  }

  static std::string summary_of(const Record& record) {
    return fmt::format("{}{} of {}{}", count_of(record.entries.size(), "score"),
                       record.profiles.empty() ? "" : " and profiles",
                       record.commit.empty() ? "no known commit" : short_label(record.commit),
                       record.uncommitted.empty() ? "" : " with uncommitted changes");
  }

  void identify(Record& record, const SideDescription& side, const std::string& given_commit) const {
    record.commit = given_commit.empty() ? side.commit : given_commit;
    if (given_commit.empty()) {
      record.subject = side.subject;
      record.commit_time = side.commit_time;
      record.uncommitted = side.uncommitted ? "yes" : "";
    }
    const auto commit = repository_ ? repository_->find(record.commit.empty() ? "HEAD" : record.commit) : std::nullopt;
    if (!commit) return;
    record.commit = commit->hash;
    record.subject = commit->subject;
    record.commit_time = format_utc(commit->time);
    if (!repository_->is_shallow()) record.depth = repository_->git({"rev-list", "--count", commit->hash, "--"});
  }

  void keep_profiles(Record& record, const Result& profiled, const fs::path& folder) const {
    const fs::path copy = store_.unfinished_profiles();
    for (const Case& entry : profiled.cases) {
      for (const ProfileSummary& profile : entry.profiles) {
        for (const std::string& file : {profile.file, profile.timeline}) {
          if (!file.empty()) write_file(copy / file, read_file(folder / file));
        }
      }
    }
    write_file(copy / kResultFile, to_json(profiled));
    record.profiles = "yes";
  }

  const Store& store_;
  const IntakeOptions& options_;
  std::unique_ptr<revisions::Repository> repository_ = current_repository();
};

}  // namespace

std::string add_results(const Store& store, std::span<const fs::path> paths, const IntakeOptions& options) {
  std::vector<Result> results;
  // Reading a run folder whole also checks the files that are copied from it.
  for (const fs::path& path : paths)
    results.push_back(is_run_folder(path) ? read_run(path).result : read_saved({&path, 1}));
  const Descriptor lock = store.lock_for_adding();
  Intake intake(store, options);
  std::string lines;
  for (std::size_t number = 0; number < paths.size(); ++number) lines += intake.add(results[number], paths[number]);
  return lines;
}

std::string commit_or_label(const std::string& revision) {
  const auto repository = current_repository();
  const auto commit = repository ? repository->find(revision) : std::nullopt;
  return commit ? commit->hash : revision;
}

}  // namespace whyslow::history
