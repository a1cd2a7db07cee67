#include "workflows/measure/harness/jmh.h"

#include <fmt/core.h>
#include <langinfo.h>

#include <algorithm>
#include <clocale>

#include "profilers/jvm/archive.h"
#include "profilers/jvm/java_command.h"
#include "profilers/jvm/jmh_phases.h"
#include "profilers/jvm/recorder.h"
#include "profilers/recording/servers.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/text.h"
#include "workflows/measure/harness/java.h"
#include "workflows/measure/harness/jmh_arguments.h"
#include "workflows/measure/harness/jmh_list.h"
#include "workflows/measure/harness/jmh_scores.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::harness {
namespace {

constexpr std::string_view kJmhMainClass = "org.openjdk.jmh.Main";
// Tells apart the cases of a benchmark that has several modes. No Java field can have this name.
constexpr const char* kJmhModeParameter = "jmh.mode";

// JMH splits a parameter's value at commas, and the JVM decodes its arguments by the locale.
bool fits_command_line(std::string_view value) {
  if (contains(value, ",")) return false;
  if (std::ranges::all_of(value, [](unsigned char byte) { return byte < 0x80; })) return true;
  const locale_t locale = newlocale(LC_CTYPE_MASK, "", nullptr);
  if (locale == nullptr) return false;
  const bool is_utf8 = std::string_view(nl_langinfo_l(CODESET, locale)) == "UTF-8";
  freelocale(locale);
  return is_utf8;
}

std::string exactly(std::string_view benchmark) { return fmt::format(R"(^\Q{}\E$)", benchmark); }

bool has_resource(const std::vector<fs::path>& class_path, std::string_view name) {
  return std::ranges::any_of(class_path,
                             [&](const fs::path& entry) { return jvm::read_resource(entry, name).has_value(); });
}

std::vector<Selection> combinations(const Selection& start,
                                    const std::map<std::string, std::vector<std::string>>& params) {
  std::vector<Selection> cases{start};
  for (const auto& [name, values] : params) {
    std::vector<Selection> longer;
    for (const Selection& shorter : cases) {
      for (const std::string& value : values) longer.emplace_back(shorter).params[name] = value;
    }
    if (!values.empty()) cases = std::move(longer);
  }
  return cases;
}

// A worker's time for each operation is T times the elapsed time for each, where T workers run together.
void count_each_worker(Captures& captures, double workers) {
  const auto wall = captures.find(ProfileKind::wall);
  const auto elapsed =
      wall == captures.end() ? std::nullopt : wall->second.profile.find_type(sample_type::elapsed.name);
  if (!elapsed) return;
  Profile& profile = wall->second.profile;
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    profile.add(profile.samples()[at], *elapsed, profile.value(at, *elapsed) * (workers - 1));
  }
}

class Jmh : public Harness {
 public:
  std::vector<Selection> list_cases(const Invocation& invocation) override {
    std::vector<Selection> cases;
    for (const std::string& name : selected(invocation)) {
      JmhBenchmark benchmark = configured(invocation, name);
      if (benchmark.modes.size() > 1) benchmark.params[kJmhModeParameter] = benchmark.modes;
      add_each_once(cases, combinations({name}, benchmark.params));
    }
    return cases;
  }

  ScoredRun score(const Invocation& invocation) override {
    JmhArguments arguments = arguments_for_fork(invocation);
    const auto profilers = arguments.values("prof");
    const bool user_wants_gc =
        std::ranges::any_of(profilers, [](auto& name) { return name == "gc" || name.starts_with("gc:"); });
    // It reads the JVM's counters between iterations, and so costs the benchmark nothing.
    if (!user_wants_gc) arguments.add("prof", "gc");
    ScoredRun run{.outcome = launch::run(command_with(invocation, arguments))};
    last_run_ns_ = run.outcome.elapsed_ns;
    if (run.outcome.ok()) add_jmh_scores(read_fork(invocation), user_wants_gc, run);
    return run;
  }

  std::optional<std::vector<fs::path>> code_files(const launch::Command& command) override {
    return java_code_files(command);
  }

  std::vector<std::set<ProfileKind>> profile_groups(const std::set<ProfileKind>& kinds,
                                                    profilers::Backend /*backend*/) const override {
    return {kinds};
  }

  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override {
    request.command = invocation.command;
    request.expected_ns = last_run_ns_;
    const jvm::FlightRecorder recorder(request);
    JmhArguments arguments = arguments_for_fork(invocation);
    // The option replaces the annotation's value, which must therefore be repeated.
    arguments.remove({"jvmArgsAppend", "prof"});
    for (const auto& list :
         {configured(invocation, invocation.selection.name).appended_jvm_arguments, recorder.jvm_options()}) {
      for (const std::string& argument : list) arguments.add("jvmArgsAppend", argument);
    }
    ProfiledRun run{.outcome = jvm::run_jmh_beside_servers(request, command_with(invocation, arguments))};
    const JmhFork fork = run.outcome.ok() ? read_fork(invocation) : JmhFork();
    std::vector<jvm::JvmProfiles> jvms = recorder.collect(run.outcome.activity);
    if (fork.number >= jvms.size()) {
      run.captures = jvm::unavailable(request.kinds, "JMH's fork left no recording; that needs OpenJDK 11 or later");
      return run;
    }
    jvm::JvmProfiles& profiles = jvms[fork.number];
    run.captures = std::move(profiles.captures);
    profilers::add_servers(request, run.captures, profilers::kTimedPhase);
    run.decisions = std::move(profiles.decisions);
    run.elapsed_ns = profiles.elapsed_ns;
    count_operations(fork, run);
    return run;
  }

 private:
  static jvm::JavaCommand java_of(const launch::Command& command) {
    auto java = jvm::parse_java_command(command);
    if (!java)
      throw Failure("the jmh harness needs a command that starts with java, such as: java -jar benchmarks.jar");
    return std::move(*java);
  }

  static JmhArguments users_arguments(const Invocation& invocation) {
    const launch::Command& command = invocation.command;
    JmhArguments arguments(std::span(command.words).subspan(java_of(command).first_argument));
    arguments.remove({"o", "v", "rf", "rff", "f", "wf", "foe"});
    return arguments;
  }

  static launch::Command command_with(const Invocation& invocation, const JmhArguments& arguments) {
    launch::Command command = invocation.command;
    command.words.resize(java_of(command).first_argument);
    for (std::string& word : arguments.words()) command.words.push_back(std::move(word));
    return command;
  }

  static fs::path result_file(const Invocation& invocation) { return invocation.scratch / "result.json"; }

  static JmhFork read_fork(const Invocation& invocation) {
    std::map<std::string, std::string> params = invocation.selection.params;
    params.erase(kJmhModeParameter);
    return read_jmh_fork(result_file(invocation), invocation.command.output, params);
  }

  // JMH reports no count of operations, but its score for this very fork gives one.
  static void count_operations(const JmhFork& fork, ProfiledRun& run) {
    ScoredRun scored;
    add_jmh_scores(fork, false, scored);
    const auto each = scored.scores.empty() ? std::nullopt : nanoseconds_per_operation(scored.scores.front());
    if (!each)
      return add_note(run.captures, "JMH gave no score, so the profile is of the iterations as far as they ran.");
    if (run.elapsed_ns <= 0) return add_note(run.captures, "The measurement iterations were too short to be sampled.");
    if (scored.scores.front().better == Better::lower) {
      count_each_worker(run.captures, fork.workers);
      run.elapsed_ns *= fork.workers;
    }
    run.operations = run.elapsed_ns / *each;
  }

  const JmhBenchmarks& annotated(const Invocation& invocation) {
    if (!annotated_.empty()) return annotated_;
    const std::vector<fs::path> class_path = jvm::with_linked_jars(java_of(invocation.command).class_path);
    const bool is_old = has_resource(class_path, "org/openjdk/jmh/Main.class") &&
                        !has_resource(class_path, "org/openjdk/jmh/util/lines/Armor.class");
    for (const fs::path& entry : class_path) {
      add_jmh_list(jvm::read_resource(entry, kJmhListResource).value_or(""), entry.string(), !is_old, annotated_);
    }
    return annotated_;
  }

  // The benchmarks that the user's patterns select. They are Java's regular expressions, so JMH is asked.
  const std::vector<std::string>& selected(const Invocation& invocation) {
    if (!selected_.empty()) return selected_;
    JmhArguments arguments = users_arguments(invocation);
    arguments.remove({"prof"});
    arguments.add("-", "-l");
    const launch::Captured listing = launch::capture(command_with(invocation, arguments));
    if (!listing.outcome.ok()) {
      write_file(invocation.command.errors, listing.errors + listing.output);
      throw Failure(fmt::format("JMH {} when asked for its benchmarks\n{}", listing.outcome.describe(),
                                last_lines(invocation.command.errors)),
                    ExitStatus::benchmark_failed);
    }
    for (const std::string_view line : split(listing.output, "\r\n")) {
      if (annotated(invocation).contains(std::string(line))) selected_.emplace_back(line);
    }
    return selected_;
  }

  // The annotations, as the command line overrides them.
  JmhBenchmark configured(const Invocation& invocation, const std::string& name) {
    const auto found = annotated(invocation).find(name);
    JmhBenchmark benchmark = found == annotated_.end() ? JmhBenchmark() : found->second;
    override_annotations(users_arguments(invocation), benchmark);
    return benchmark;
  }

  JmhArguments arguments_for_fork(const Invocation& invocation) {
    JmhArguments arguments = users_arguments(invocation);
    const Selection& selection = invocation.selection;
    // Bulk warm-up runs all that the user selected. JMH gives those of -wmb no parameters, and fails if they have any.
    if (const auto warm_up = arguments.values("wm"); !warm_up.empty() && warm_up.back().starts_with("BULK")) {
      for (const std::string& name : selected(invocation)) {
        if (name != selection.name && annotated_.at(name).params.empty()) arguments.add("wmb", exactly(name));
      }
    }
    arguments.remove({"", "e", "p"});
    arguments.add("", exactly(selection.name));
    for (const auto& [name, value] : selection.params) {
      if (name == kJmhModeParameter) {
        arguments.remove({"bm"});
        arguments.add("bm", value);
      } else if (fits_command_line(value)) {  // Without the option JMH runs each annotated value.
        arguments.add("p", fmt::format("{}={}", name, value));
      }
    }
    arguments.add("f", "1");
    arguments.add("wf", "0");
    arguments.add("rf", "json");
    arguments.add("rff", result_file(invocation));
    return arguments;
  }

  JmhBenchmarks annotated_;
  std::vector<std::string> selected_;
  double last_run_ns_ = 0;
};

}  // namespace

bool is_jmh(const launch::Command& command) {
  const auto java = jvm::parse_java_command(command);
  if (!java || java->class_path.empty()) return false;
  const std::string main_class =
      java->main_class.empty() ? jvm::manifest_attribute(java->class_path.front(), "Main-Class") : java->main_class;
  return main_class == kJmhMainClass && has_resource(jvm::with_linked_jars(java->class_path), kJmhListResource);
}

std::unique_ptr<Harness> make_jmh() { return std::make_unique<Jmh>(); }

}  // namespace whyslow::harness
