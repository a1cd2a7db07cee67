#include "workflows/build/build_environment.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "support/environment.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/build/stamps.h"

namespace whyslow::revisions {

bool is_incidental(std::string_view assignment) {
  constexpr std::string_view kPrefixes[] = {
      "PWD=",       "OLDPWD=",  "SHLVL=", "_=",       "TERM",           "COLUMNS=",       "LINES=",
      "COLORTERM=", "DISPLAY=", "WINDOW", "TMUX",     "STY=",           "SSH_",           "XDG_",
      "DBUS_",      "VSCODE_",  "GNOME_", "KITTY_",   "GITHUB_",        "RUNNER_",        "CI_",
      "ACTIONS_",   "GITLAB_",  "INPUT_", "WHYSLOW_", "INVOCATION_ID=", "JOURNAL_STREAM="};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return assignment.starts_with(prefix); });
}

const std::string& describe_processor() {
  static const std::string description = [] {
    std::string lines;
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line) && !line.empty();) {
      if (starts_with_any(line, {"model", "flags", "Features", "CPU part"})) lines += line;
    }
    return lines;
  }();
  return description;
}

std::string describe_surroundings() {
  std::set<std::string> facts{describe_processor()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!is_incidental(*entry)) facts.insert(*entry);
  }
  for (const std::string path = environment_value("PATH"); const fs::path folder : split(path, ":")) {
    for (const char* name : {"cc", "c++", "gcc", "g++", "clang", "clang++", "javac"})
      facts.insert(digits_of(stamp_of(folder / name)));
  }
  std::string text;
  for (const std::string& fact : facts) text += fact + '\0';
  return text;
}

}  // namespace whyslow::revisions
