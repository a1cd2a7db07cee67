#include "tests/support/testing.h"

namespace whyslow::testing {

fs::path source_path(const fs::path& relative) { return fs::path(WHYSLOW_SOURCE_DIR) / relative; }

fs::path whyslow_program() { return fs::read_symlink("/proc/self/exe").parent_path() / "whyslow"; }

launch::Command FolderTest::command_in_folder(std::vector<std::string> words) const {
  return {.words = std::move(words),
          .folder = folder.path(),
          .environment = {{"HOME", home.path()},
                          {"XDG_CACHE_HOME", home / "cache"},
                          {"GIT_AUTHOR_NAME", "example"},
                          {"GIT_AUTHOR_EMAIL", "example@example.invalid"},
                          {"GIT_COMMITTER_NAME", "example"},
                          {"GIT_COMMITTER_EMAIL", "example@example.invalid"}},
          .timeout = std::chrono::minutes(4)};
}

std::string FolderTest::sh(const std::string& script) const {
  const auto ran = launch::capture(command_in_folder(launch::shell("set -e\n" + script)));
  EXPECT_TRUE(ran.outcome.ok()) << script << '\n' << ran.outcome.describe() << '\n' << ran.errors;
  return ran.output;
}

launch::Captured FolderTest::run_whyslow(const std::vector<std::string>& arguments, const fs::path& below) const {
  launch::Command command = command_in_folder({whyslow_program()});
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  command.folder /= below;
  return launch::capture(command);
}

}  // namespace whyslow::testing
