#pragma once

#include "support/environment.h"
#include "tests/support/testing.h"

namespace whyslow::testing {

inline bool succeeds(const std::string& script) {
  return launch::capture({.words = launch::shell(script)}).outcome.ok();
}

inline bool node_shows_allocations() {
  return succeeds("node -e 'process.exit(+(parseInt(process.versions.node) < 20))'");
}

// Debian's, which has its pytest-benchmark. The variable names another release to test.
inline std::string python() {
  const std::string chosen = environment_value("WHYSLOW_TEST_PYTHON");
  return chosen.empty() ? "/usr/bin/python3" : chosen;
}

// Each test has a home of its own. The toolchains keep theirs, and so Go its compiled library.
class ToolchainTest : public FolderTest {
 protected:
  static void SetUpTestSuite() {
    setenv("RUSTUP_HOME", (environment_value("HOME") + "/.rustup").c_str(), 0);
    setenv("GOCACHE", (whyslow_program().parent_path() / "go-cache").c_str(), 0);
    setenv("RUSTC_BOOTSTRAP", "1", 1);  // For libtest's #[bench].
  }
};

}  // namespace whyslow::testing

#define SKIP_UNLESS(script, tool) \
  if (!::whyslow::testing::succeeds(script)) GTEST_SKIP() << (tool) << " is not installed"
