#include "workflows/revisions/build.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "support/environment.h"
#include "support/own_files.h"
#include "support/progress.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/revisions/shim/protocol.h"
#include "workflows/revisions/source.h"

namespace whyslow::revisions {
namespace {

// Any variable may steer a build, so all count but those that only tell one terminal or CI job from the next.
bool is_incidental(std::string_view assignment) {
  constexpr std::string_view kPrefixes[] = {
      "PWD=",       "OLDPWD=",  "SHLVL=", "_=",       "TERM",           "COLUMNS=",       "LINES=",
      "COLORTERM=", "DISPLAY=", "WINDOW", "TMUX",     "STY=",           "SSH_",           "XDG_",
      "DBUS_",      "VSCODE_",  "GNOME_", "KITTY_",   "GITHUB_",        "RUNNER_",        "CI_",
      "ACTIONS_",   "GITLAB_",  "INPUT_", "WHYSLOW_", "INVOCATION_ID=", "JOURNAL_STREAM="};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return assignment.starts_with(prefix); });
}

// The first line of --version, for the compilers that the build started.
std::string describe_compilers(const std::set<std::string>& programs, const fs::path& folder) {
  std::set<std::string> versions;
  std::string text;
  for (const std::string& program : programs) {
    if (access((folder / program).c_str(), X_OK) != 0) continue;
    const auto shown = launch::capture(
        {.words = {folder / program, "--version"}, .folder = folder, .timeout = std::chrono::seconds(20)});
    const auto lines = split(shown.output, "\n");
    if (lines.empty()) continue;
    // gcc and g++ of one release differ only in the first word.
    const std::string_view version = lines[0].substr(std::min(lines[0].find(' '), lines[0].size()));
    if (versions.emplace(version).second) text += (text.empty() ? "" : "; ") + printable(lines[0]);
  }
  return text;
}

// Every JVM lists these folders, whose content changes all the time.
bool is_scratch_folder(const std::string& path) { return path == "/tmp" || path.starts_with("/tmp/hsperfdata_"); }

std::pair<time_t, long> change_time(const fs::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

BuildRecord record_from_trace(const Slot& slot, const fs::path& trace, const std::string& commit) {
  BuildRecord record{.files = stamps_below(slot.root())};
  const std::string inside = slot.root().string() + '/';
  const std::vector<std::string> no_inputs{"/proc", "/sys", "/dev", "/run", slot.folder()};
  const auto started = change_time(trace.parent_path());
  std::set<std::string> compilers;
  std::ifstream stream(trace);
  for (std::string job, path; std::getline(stream, job, '\t') && std::getline(stream, path, '\0');) {
    if (job == WHYSLOW_COMPILER_RECORD) {
      compilers.insert(path);
    } else if (path.starts_with(inside)) {
      path.erase(0, inside.size());
      if (path == ".git/HEAD") record.commit = commit;
      if (record.files.contains(path)) record.readers[path].insert(job);
    } else if (path.starts_with('/') && !record.outside.contains(path) && !lies_in(path, no_inputs) &&
               !is_scratch_folder(path)) {
      // What the build saw of an input that changed meanwhile is unknown.
      record.outside[path] = change_time(path) > started ? "unsettled" : stamp_of(path);
    }
  }
  std::erase_if(record.outside, [](const auto& input) { return input.second.empty(); });  // Temporary files.
  record.compiler = describe_compilers(compilers, slot.root());
  return record;
}

}  // namespace

BuildAttempt run_build(const Slot& slot, const std::string& script, const std::string& commit,
                       std::optional<std::chrono::nanoseconds> limit) {
  const TemporaryFolder folder;
  write_file(folder / "trace", "");
  const std::string preload = preloadable_file("libwhyslow_build_shim.so");
  launch::Process process(
      {.words = launch::shell(script),
       .folder = slot.root(),
       .environment = {{"LD_PRELOAD", std::string(trim(environment_value("LD_PRELOAD") + ' ' + preload))},
                       {WHYSLOW_TRACE_VARIABLE, folder / "trace"},
                       {"ASAN_OPTIONS", environment_value("ASAN_OPTIONS") + ":verify_asan_link_order=0"},
                       // Its objects would lack debug information, or name the sources of another copy.
                       {"CCACHE_DISABLE", "1"}},
       .unset = repository_variables(),
       .timeout = limit,
       .output = slot.log(),
       .errors = slot.log()});
  process.release();
  for (;;) {
    if (const auto outcome = process.wait_for(std::chrono::seconds(1))) {
      return {*outcome, outcome->ok() ? record_from_trace(slot, folder / "trace", commit) : BuildRecord{}};
    }
    progress::update(trim(last_lines(slot.log(), 1), " \n|"));
  }
}

std::string describe_surroundings() {
  std::set<std::string> facts;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!is_incidental(*entry)) facts.insert(*entry);
  }
  for (const std::string path = environment_value("PATH"); const fs::path folder : split(path, ":")) {
    for (const char* name : {"cc", "c++", "gcc", "g++", "clang", "clang++", "javac"})
      facts.insert(stamp_of(folder / name));
  }
  std::string text;
  for (const std::string& fact : facts) text += fact + '\0';
  return text;
}

}  // namespace whyslow::revisions
