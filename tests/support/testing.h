#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "profilers/launch/process.h"
#include "support/files.h"
#include "support/temporary_folder.h"

namespace whyslow::testing {

// A path in the source tree.
fs::path source_path(const fs::path& relative);

// The built program. A test that runs it needs add_dependencies(NAME_test whyslow).
fs::path whyslow_program();

// A test with a folder of its own, which is also the home and the cache of every command that it runs.
class FolderTest : public ::testing::Test {
 protected:
  // Runs a script in the folder and returns its output. The test fails if the script does.
  std::string sh(const std::string& script) const;
  // Runs the built program in the folder, or in one below it.
  launch::Captured run_whyslow(const std::vector<std::string>& arguments, const fs::path& below = {}) const;
  launch::Command command_in_folder(std::vector<std::string> words) const;

  TemporaryFolder folder;
  TemporaryFolder home;
};

}  // namespace whyslow::testing
