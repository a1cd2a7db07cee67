#include "workflows/measure/harness/java.h"

#include <algorithm>
#include <cstdlib>

#include "profilers/jvm/archive.h"
#include "profilers/jvm/gc_log.h"
#include "profilers/jvm/java_command.h"
#include "profilers/runtimes/runtimes.h"
#include "support/text.h"
#include "workflows/measure/harness/plain_program.h"

namespace whyslow::harness {
namespace {

constexpr const char* kJvmArgumentsSetting = "jvmArgs";

// A part of the code would make sides that differ look the same.
bool loads_code_beside_class_path(const std::vector<std::string>& words, const jvm::JavaCommand& java) {
  for (std::size_t at = java.launcher; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (at < java.first_argument && (word == "-p" || word.starts_with('@'))) return true;
    for (const char* option : {"-module", "-javaagent:", "-agentpath:", "-Xbootclasspath", ".library.path="}) {
      if (word.starts_with('-') && contains(word, option)) return true;
    }
  }
  return false;
}

class JavaProgram : public Harness {
 public:
  ScoredRun score(const Invocation& invocation) override {
    const fs::path logs = invocation.scratch / "gc";
    fs::create_directory(logs);
    Invocation logged = invocation;
    logged.command = jvm::with_jvm_options(invocation.command, {jvm::gc_log_option(logs)});
    ScoredRun run = program_->score(logged);
    for (const auto& log : fs::directory_iterator(logs)) add_collections(jvm::parse_gc_log(read_file(log)), run);
    for (Score& score : run.scores) score.settings.erase(kJvmArgumentsSetting);  // They hold the log's path.
    // A script may mention Java and run something else.
    is_native_ = fs::is_empty(logs) && run.outcome.ok();
    last_run_ns_ = run.outcome.elapsed_ns;
    return run;
  }

  std::optional<std::vector<fs::path>> code_files(const launch::Command& command) override {
    return java_code_files(command);
  }

  std::vector<std::set<ProfileKind>> profile_groups(const std::set<ProfileKind>& kinds,
                                                    profilers::Backend backend) const override {
    return is_native_ ? program_->profile_groups(kinds, backend) : std::vector{kinds};
  }

  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override {
    request.runtime = is_native_ ? "" : runtimes::kJava;
    request.expected_ns = last_run_ns_;
    return program_->profile(invocation, std::move(request));
  }

 private:
  static void add_collections(const jvm::GcTotals& totals, ScoredRun& run) {
    if (!totals.jvm_version.empty()) run.workload.emplace("runtime", "JDK " + totals.jvm_version);
    run.usage[kCollectionsUsage] += totals.collections;
    run.usage[kPauseUsage] += totals.pause_ns;
    const bool is_one_operation = run.scored_by == kScoredByProcessTime;
    if (totals.allocated_bytes && is_one_operation) run.usage[kAllocationUsage] += *totals.allocated_bytes;
  }

  std::unique_ptr<Harness> program_ = make_program();
  bool is_native_ = false;
  double last_run_ns_ = 0;
};

}  // namespace

std::unique_ptr<Harness> make_java() { return std::make_unique<JavaProgram>(); }

void hide_inherited_jvm_arguments(ScoredRun& run) {
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  if (std::ranges::none_of(std::array{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}, is_set)) return;
  for (Score& score : run.scores) {
    const auto found = score.settings.find(kJvmArgumentsSetting);
    if (found != score.settings.end())
      found->second = "hash " + std::to_string(std::hash<std::string>()(found->second) % 100'000);
  }
}

std::vector<fs::path> java_code_files(const launch::Command& command) {
  const auto java = jvm::parse_java_command(command);
  if (!java) return {};
  if (java->main_class.ends_with(".java")) return {};  // The launcher compiles it in memory.
  if (loads_code_beside_class_path(command.words, *java)) return {};
  std::vector<fs::path> files;
  for (const fs::path& entry : jvm::with_linked_jars(java->class_path)) {
    std::error_code unreadable;
    if (fs::is_regular_file(entry, unreadable)) files.push_back(entry);
    fs::recursive_directory_iterator file(entry, fs::directory_options::skip_permission_denied, unreadable);
    for (; file != fs::end(file); file.increment(unreadable)) {
      if (file->path().extension() == ".class") files.push_back(file->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace whyslow::harness
