#include "workflows/measure/harness/google_benchmark.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "support/text.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::harness {
namespace {

constexpr std::string_view kMinimumTimeFlag = "--benchmark_min_time=";
// The library's default is 0.5 s. The same time says more when it is spread over many processes.
constexpr double kScoredSeconds = 0.02;
// For a profile without a count, and the most for a case whose set-up takes longer than its loop.
constexpr double kLongerSeconds = 0.1;
constexpr double kLibraryOvershoot = 1.4;  // It aims at this multiple of the minimum time.

// The library gives the real time and the CPU time of its timed loop, but not where in the run that loop lay.
void take_out_waits(const results::Score& reported, ScoredRun& run) {
  const launch::Activity& activity = run.outcome.activity;
  Score& main = run.scores.front();
  if (activity.timeline.empty() || main.status != Status::ok || main.value <= 0 ||
      contains(reported.name, "/manual_time"))
    return;
  const launch::Activity::Amounts total = activity.total();
  if (activity.threads == 1 && reported.usage.contains("cpu_time")) {
    // The loop's time off the processor is sleep and wait, in the same parts as that of the whole process.
    const double cpu_ns = reported.usage.at("cpu_time");
    const double off_ns = run.outcome.elapsed_ns - total.cpu_ns;
    const double waiting_share = off_ns > total.delay_ns ? total.delay_ns / off_ns : 1;
    main.without_waits = main.value - waiting_share * (main.value - cpu_ns);
    main.by_cpu_time = cpu_ns;
  } else {
    take_waits_out_of_last_loop(main, reported.operations, run.outcome);
  }
  // Rates are for CPU time, unless the case asked for real time.
  for (Score& counter : run.scores) {
    if (!counter.secondary || !counter.unit.ends_with("/s")) continue;
    counter.without_waits =
        counter.value * (contains(reported.name, "/real_time") ? main.value / *main.without_waits : 1);
  }
}

// The library ends its search for a count at any attempt that takes five times the minimum by the clock. After one long
// wait for a processor, that can be an attempt too short to time.
bool was_cut_short(const ScoredRun& run) {
  constexpr double kLeastOwnShare = 0.25;  // Of the usual loop.
  if (!run.operations || !run.scores.front().without_waits) return false;
  const Score& main = run.scores.front();
  return main.value * *run.operations > kScoredSeconds * 1e9 &&
         *main.without_waits * *run.operations < kLeastOwnShare * kScoredSeconds * 1e9;
}

class GoogleBenchmark : public Harness {
 public:
  std::vector<Selection> list_cases(const Invocation& invocation) override {
    // Releases after 1.9.5 write the list in the format that the user chose for results.
    const std::string listing = ask(invocation, {"--benchmark_list_tests=true", "--benchmark_format=console"});
    if (results::parse(listing, "its output")) {
      throw Failure("the program does not pass its arguments to Google Benchmark", ExitStatus::benchmark_failed);
    }
    std::vector<Selection> cases;
    std::map<std::string_view, int> counts;
    for (const std::string_view name : split(listing, "\n")) {
      cases.push_back({results::numbered_name(name, ++counts[name]), {}});
      if (counts[name] > 1) shared_names_[std::string(name)] = shared_names_[cases.back().name] = name;
    }
    // Releases from 1.8 on take a count, and their help says so.
    takes_iterations_ = contains(ask(invocation, {"--help"}), "<integer>x");
    return cases;
  }

  ScoredRun score(const Invocation& invocation) override {
    constexpr int kMostAttempts = 3;
    for (int attempt = 1;; ++attempt) {
      ScoredRun run = score_of(launch::run(command_for(invocation, kScoredSeconds)), invocation);
      if (attempt == kMostAttempts || !was_cut_short(run)) return run;
    }
  }

  bool counts_iterations() const override { return true; }

  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override {
    request.command = command_for(invocation, kLongerSeconds);
    request.follow_cpu_clock_reads = true;
    profilers::Recording recording = profilers::record(request);
    ProfiledRun run{recording.outcome, std::move(recording.captures), 1, recording.timed_ns};
    if (recording.timed_ns > 0) {
      keep_phases(run.captures, [](std::string_view phase) { return phase == profilers::kTimedPhase; });
    } else {
      run.elapsed_ns = run.outcome.elapsed_ns;
      add_note(run.captures, "The timed loop was not seen, so the profile covers the whole process, with its set-up.");
    }
    if (shared_names_.contains(invocation.selection.name)) {
      for (auto& [kind, capture] : run.captures) {
        capture = Capture();
        capture.quality.unavailable = "benchmarks that share a name run together. Give each its own name.";
      }
    }
    // The library reports only its last attempt, while the profile has all those of its search for a count.
    const ScoredRun scored = score_of(run.outcome, invocation);
    const auto each = scored.scores.empty() ? std::nullopt : nanoseconds_per_operation(scored.scores.front());
    if (each) run.operations = run.elapsed_ns / *each;
    return run;
  }

 private:
  static fs::path report_file(const Invocation& invocation) { return invocation.scratch / "report.json"; }

  static std::string ask(const Invocation& invocation, const std::vector<std::string>& flags) {
    launch::Command command = invocation.command;
    command.words.insert(command.words.end(), flags.begin(), flags.end());
    // A program that keeps its arguments from the library runs all its cases. This makes that quick.
    command.environment["BENCHMARK_MIN_TIME"] = "0.000001";
    const launch::Outcome outcome = launch::run(command);
    if (!outcome.ok() && flags.front() != "--help") {
      throw Failure(fmt::format("{} {}\n{}", shell_line(command.words), outcome.describe(),
                                last_lines(command.output, 3) + last_lines(command.errors)),
                    ExitStatus::benchmark_failed);
    }
    return read_file(command.output);
  }

  static bool user_set_time(const std::vector<std::string>& words) {
    return std::getenv("BENCHMARK_MIN_TIME") != nullptr || std::ranges::any_of(words, [](const std::string& word) {
             return word.starts_with(kMinimumTimeFlag) || word.starts_with("BENCHMARK_MIN_TIME=");
           });
  }

  // The library takes the last of repeated flags, so the user's stay where they are.
  launch::Command command_for(const Invocation& invocation, double seconds) const {
    launch::Command command = invocation.command;
    std::vector<std::string>& words = command.words;
    // From release 1.9.3 on it would give all runs of a side one layout, and a lucky one could pass for a change.
    command.keep_address_randomization = takes_iterations_ && std::ranges::none_of(words, [](const std::string& word) {
                                           return word.ends_with("setarch");
                                         });
    const auto pace = seconds_per_iteration_.find(invocation.selection.name);
    const auto shared = shared_names_.find(invocation.selection.name);
    const bool is_alone = shared == shared_names_.end();  // Or a fast one's count would hold for a slow one too.
    if (invocation.iterations && takes_iterations_ && is_alone) {
      words.push_back(fmt::format("{}{}x", kMinimumTimeFlag, *invocation.iterations));
    } else if (invocation.iterations && pace != seconds_per_iteration_.end()) {
      // Release 1.7 takes no count, so it gets the time in which this side arrives at that count.
      words.push_back(
          fmt::format("{}{:.9f}", kMinimumTimeFlag, *invocation.iterations * pace->second / kLibraryOvershoot));
    } else if (!user_set_time(words)) {
      words.push_back(fmt::format("{}{}{}", kMinimumTimeFlag, seconds, takes_iterations_ ? "s" : ""));
    }
    words.push_back("--benchmark_filter=" + pattern_for_exactly(is_alone ? invocation.selection.name : shared->second));
    words.push_back("--benchmark_out=" + report_file(invocation).string());
    words.emplace_back("--benchmark_out_format=json");
    return command;
  }

  ScoredRun score_of(const launch::Outcome& outcome, const Invocation& invocation) {
    ScoredRun run{.outcome = outcome};
    if (!outcome.ok()) return run;
    // Lines that the program prints by itself look like cases in its listing.
    if (contains(try_read_file(invocation.command.errors).value_or(""), "Failed to match any benchmarks")) {
      run.status = Status::missing;
      return run;
    }
    try {
      auto report = results::parse(read_file(report_file(invocation)), "Google Benchmark's report");
      if (!report || report->scores.empty()) throw Failure("Google Benchmark's report is empty");
      // A main() that gives RunSpecifiedBenchmarks a pattern overrides the filter, and runs other cases too.
      const std::string& name = invocation.selection.name;
      if (std::ranges::count(report->scores, name, &results::Score::name) > 0)
        std::erase_if(report->scores, [&](const results::Score& score) { return score.name != name; });
      add_report(*report, true, run);
      run.usage = report->scores.front().usage;  // A process's CPU time only shows how long the library chose to run.
      take_out_waits(report->scores.front(), run);
      if (!shared_names_.contains(name)) propose_iterations(report->scores.front(), invocation, run);
    } catch (const Failure& failure) {
      run.status = Status::incorrect;
      run.detail = std::string("gave no score: ") + failure.what();
    }
    return run;
  }

  // The flag counts for one thread in one repetition.
  void propose_iterations(const results::Score& score, const Invocation& invocation, ScoredRun& run) {
    constexpr std::string_view kThreads = "/threads:";
    const std::size_t at = score.name.rfind(kThreads);
    const double threads =
        at == std::string::npos ? 1 : parse_number<int>(score.name.substr(at + kThreads.size())).value_or(1);
    if (score.values.empty() || score.operations < threads * score.values.size()) return;
    run.operations = score.operations / score.values.size();
    const bool stops_by_real_time = contains(score.name, "/real_time") || contains(score.name, "/manual_time");
    const double each_ns =
        stops_by_real_time || !run.usage.contains("cpu_time") ? run.scores.front().value : run.usage["cpu_time"];
    // Release 1.7 divides the time by which it stops by the iterations of all threads.
    if (each_ns > 0 && !was_cut_short(run)) seconds_per_iteration_[invocation.selection.name] = each_ns * threads / 1e9;

    // The search for a count takes up to twice as long as the loop. Any more is set-up, which a longer loop repays.
    const double timed_ns = std::max(1.0, each_ns * score.operations);
    const double other_ns = run.outcome.usage.user_ns + run.outcome.usage.system_ns - timed_ns;
    const double longest = std::max(1.0, kLibraryOvershoot * kLongerSeconds * 1e9 / timed_ns);
    const bool is_settled = invocation.iterations || user_set_time(invocation.command.words);
    const double stretch = is_settled ? 1 : std::clamp(other_ns / timed_ns / 2, 1.0, longest);
    run.iterations = *run.operations / threads * stretch;
  }

  bool takes_iterations_ = false;
  // By case. The filter cannot part benchmarks of one name, so all of them run, and the case takes its own score.
  std::map<std::string, std::string> shared_names_;
  std::map<std::string, double> seconds_per_iteration_;  // Of each case's last run.
};

}  // namespace

// The shared library by its name, or the static one by a line of its help. The texts are put together here, so that
// whyslow does not find them in its own program.
bool is_google_benchmark(const launch::Command& command) {
  const std::string library = "benchmark";
  return program_holds(started_program(command).path,
                       {fmt::format("lib{}.so", library), fmt::format("lib{}_main.so", library),
                        fmt::format("[--{}_list_tests=", library)});
}

std::unique_ptr<Harness> make_google_benchmark() { return std::make_unique<GoogleBenchmark>(); }

}  // namespace whyslow::harness
