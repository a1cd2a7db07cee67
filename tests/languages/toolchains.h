#pragma once

#include "tests/support/testing.h"

namespace whyslow::testing {

inline bool succeeds(const std::string& script) {
  return launch::capture({.words = launch::shell(script)}).outcome.ok();
}

}  // namespace whyslow::testing

#define SKIP_UNLESS(script, tool) \
  if (!::whyslow::testing::succeeds(script)) GTEST_SKIP() << (tool) << " is not installed"
