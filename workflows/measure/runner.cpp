#include "workflows/measure/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "profilers/launch/footprint.h"
#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/measure/scoring.h"

namespace whyslow {
namespace {

std::chrono::nanoseconds in_nanoseconds(Seconds time) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(time);
}

// The environment's size moves the stack, and with it the speed of some programs. Varying it keeps one lucky or unlucky
// alignment from passing for a change. The n-th runs of all sides get the same size.
std::string padding_for(unsigned run) {
  constexpr unsigned kPage = 4096;
  constexpr unsigned kGoldenStep = 2531;
  return std::string(run * kGoldenStep % kPage, 'x');  // NOLINT(modernize-return-braced-init-list)
}

std::string end_of_logs(const launch::Command& command) {
  const std::string errors = last_lines(command.errors);
  return errors.empty() ? last_lines(command.output) : errors;
}

std::string describe_crash(const launch::Outcome& outcome) {
  if (outcome.end != launch::Outcome::End::signalled || outcome.code != SIGKILL) return outcome.describe();
  return fmt::format("{}, perhaps for lack of memory (it held {})", outcome.describe(),
                     format_bytes(outcome.usage.peak_memory_bytes));
}

}  // namespace

Runner::Runner(Benchmark benchmark, SideToRun side, std::shared_ptr<harness::Harness> harness,
               harness::Selection selection, fs::path log_stem)
    : benchmark_(std::move(benchmark)),
      side_(std::move(side)),
      harness_(std::move(harness)),
      selection_(std::move(selection)),
      log_stem_(std::move(log_stem)),
      timeout_(benchmark_.timeout) {}

launch::Command Runner::command() const {
  return {.words = benchmark_.command,
          .folder = side_.root,
          .unset = side_.unset,
          .timeout = in_nanoseconds(timeout_),
          .memory_limit = memory_limit_,
          .footprint = conditions_.footprint};
}

harness::Invocation Runner::invocation_in(const fs::path& scratch, std::string_view log_name) const {
  harness::Invocation invocation{command(), selection_, scratch, iterations_};
  if (!benchmark_.input.empty()) invocation.command.input = benchmark_.input;
  invocation.command.environment["WHYSLOW_PADDING"] = padding_for(runs_);
  invocation.command.output = fmt::format("{}{}.stdout.log", log_stem_.string(), log_name);
  invocation.command.errors = fmt::format("{}{}.stderr.log", log_stem_.string(), log_name);
  return invocation;
}

launch::Command Runner::script_command(std::string_view step, const std::string& script) const {
  launch::Command shell = command();
  shell.words = launch::shell(script);
  shell.memory_limit.reset();  // It is sized for the benchmark.
  shell.timeout = in_nanoseconds(benchmark_.timeout);
  shell.output = shell.errors = fmt::format("{}.{}.log", log_stem_.string(), step);
  return shell;
}

std::string Runner::in_fixture(const std::function<void(const RunningServers&)>& work,
                               const profilers::Request* profiling) {
  FixtureSteps steps{.profiling = profiling};
  if (!benchmark_.setup.empty()) steps.setup = script_command("setup", benchmark_.setup);
  if (!benchmark_.cleanup.empty()) steps.cleanup = script_command("cleanup", benchmark_.cleanup);
  failure_log_.clear();
  const std::optional<FailedStep> failed = whyslow::in_fixture(steps, work);
  // A clean-up often fails because the step before it did, which is then the one to report.
  if (!failed || !failure_log_.empty()) return {};
  failure_log_ = last_lines(failed->log);
  return failed->problem;
}

std::vector<harness::Selection> Runner::list_cases() {
  const TemporaryFolder scratch;
  const harness::Invocation invocation = invocation_in(scratch.path(), ".listing");
  try {
    return harness_->list_cases(invocation);
  } catch (const Failure&) {
    if (benchmark_.setup.empty()) throw;
  }
  std::vector<harness::Selection> cases;
  const std::string problem = in_fixture([&](const RunningServers&) { cases = harness_->list_cases(invocation); });
  if (!problem.empty()) throw Failure(fmt::format("{}\n{}", problem, failure_log_), ExitStatus::benchmark_failed);
  return cases;
}

std::shared_ptr<Runner> Runner::on_side(SideToRun side, fs::path log_stem) const {
  auto other = std::make_shared<Runner>(*this);
  other->side_ = std::move(side);
  other->spare_profiles_.clear();
  other->log_stem_ = std::move(log_stem);
  other->harness_ = harness::harness_for(other->command(), benchmark_.harness);
  other->list_cases();
  return other;
}

harness::ScoredRun Runner::score_and_check(const RunningServers& servers) {
  ++runs_;
  const TemporaryFolder scratch;
  harness::Invocation invocation = invocation_in(scratch.path(), "");
  invocation.command.count_hardware = true;
  invocation.command.limit_logs = benchmark_.check.empty();  // The check must see all of the output.
  invocation.command.timeout = in_nanoseconds(timeout_ * conditions_.sides_at_once);
  invocation.command.processor = conditions_.processor;
  invocation.command.helpers_keeper = servers.keeper;
  if (launch::Footprint* footprint = conditions_.footprint) {
    const std::scoped_lock lock(footprint->changing);
    footprint->given_places.insert(footprint->given_places.end(), {scratch.path(), fs::weakly_canonical(log_stem_)});
  }
  harness::ScoredRun run;
  auto server_usage = usage_of_servers(servers, [&] { run = score_by(benchmark_.metric, *harness_, invocation); });
  run.usage.merge(server_usage);
  if (!run.outcome.ok()) {
    run.status = run.outcome.end == launch::Outcome::End::timed_out ? Status::timeout : Status::crashed;
    run.detail = run.status == Status::timeout
                     ? fmt::format("no end within the --timeout of {}", format_duration(timeout_.count() * 1e9))
                     : describe_crash(run.outcome);
  }
  if (run.status != Status::ok) {
    write_file(scratch / "room", "?");  // Throws if the harness could not write its results for lack of it.
    failure_log_ = end_of_logs(invocation.command);
  } else if (!benchmark_.check.empty()) {
    launch::Command check = script_command("check", benchmark_.check);
    check.input = fs::absolute(invocation.command.output);
    check.environment["WHYSLOW_OUTPUT"] = check.input;
    if (const launch::Outcome checked = launch::run(check); !checked.ok()) {
      failure_log_ = last_lines(check.output);
      if (failure_log_.empty()) failure_log_ = last_lines(check.input);  // What a silent check disliked.
      run.status = Status::incorrect;
      run.detail = "--check " + checked.describe();
    }
  }
  return run;
}

// Runs that share a server are not separate evidence, so together they give one sample.
harness::ScoredRun Runner::score_median(const RunningServers& servers) {
  std::vector<harness::ScoredRun> runs;
  do {
    runs.push_back(score_and_check(servers));
    if (runs.back().status != Status::ok || runs.back().scores.empty()) return std::move(runs.back());
  } while (std::ssize(runs) < benchmark_.runs_per_setup && conditions_.footprint == nullptr);
  const auto median = runs.begin() + (runs.size() - 1) / 2;
  std::ranges::nth_element(runs, median, {}, [](const harness::ScoredRun& run) { return run.scores.front().value; });
  return std::move(*median);
}

harness::ScoredRun Runner::score(const RunConditions& conditions) {
  conditions_ = conditions;
  harness::ScoredRun run;
  std::string problem;
  try {
    problem = in_fixture([&](const RunningServers& servers) { run = score_median(servers); });
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::benchmark_failed) throw;
    problem = failure.what();
  }
  conditions_ = {};
  if (!problem.empty() && run.status == Status::ok) {
    run.status = Status::crashed;
    run.detail = problem;
  }
  return run;
}

std::vector<std::set<ProfileKind>> Runner::profile_groups(const Settings& settings) const {
  return harness_->profile_groups(settings.kinds, settings.backend);
}

harness::ProfiledRun Runner::profile(profilers::Request request) {
  std::deque<harness::ProfiledRun>& runs = spare_profiles_[request.kinds];
  const auto profile_all = [&](const RunningServers& servers) {
    request.servers = servers.profiled;
    do {
      ++runs_;
      const TemporaryFolder scratch;
      harness::Invocation invocation = invocation_in(scratch.path(), ".profiled");
      invocation.command.follow_activity = true;
      runs.push_back(harness_->profile(invocation, request));
    } while (std::ssize(runs) < benchmark_.runs_per_setup && runs.back().outcome.ok());
  };
  const std::string problem = runs.empty() ? in_fixture(profile_all, &request) : "";
  if (runs.empty())
    throw Failure(fmt::format("{} on the {}\n{}", problem, side_.name, failure_log_), ExitStatus::benchmark_failed);
  harness::ProfiledRun run = std::move(runs.front());
  runs.pop_front();
  return run;
}

std::vector<fs::path> Runner::mapped_code() {
  if (auto files = harness_->code_files(command())) return std::move(*files);
  constexpr std::chrono::nanoseconds kPatience = std::chrono::seconds(2);
  const TemporaryFolder scratch;
  launch::Command probe = invocation_in(scratch.path(), "").command;
  std::vector<fs::path> files;
  try {
    in_fixture([&](const RunningServers& servers) {
      files = profilers::mapped_code(probe, std::min(kPatience, in_nanoseconds(timeout_)));
      add_each_once(files, code_of_servers(servers));
    });
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::benchmark_failed) throw;  // Measuring will meet it again, and report it.
  }
  return files;
}

}  // namespace whyslow
