#pragma once

#include <string>
#include <vector>

#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

inline std::string built_program(const std::string& name) { return testing::whyslow_program().parent_path() / name; }

class Comparing : public testing::FolderTest {
 protected:
  // `./score N [NAME]` prints a result in Go's format, so that no verdict depends on this machine's speed.
  Comparing() {
    write_file(folder / "score", "#!/bin/sh\nprintf %s \"$1 \" >> runs\necho \"Benchmark${2:-Work} 100 $1 ns/op\"\n");
    sh("chmod +x score");
  }

  void compare(const std::string& base, const std::string& head, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"--base-cmd", base, "--head-cmd", head});
    compare_with(options);
  }

  void compare_with(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "compare");
    remove_tree(folder / "whyslow-out");
    ran = run_whyslow(arguments);
    status = ran.outcome.code;
    result = is_run_folder(folder / "whyslow-out") ? read_result(folder / "whyslow-out") : Result{};
  }

  const Case& entry(std::size_t number = 0) const { return result.cases.at(number); }

  // By name, or by the name of a further metric.
  const Case& named(const std::string& name) const {
    for (const Case& candidate : result.cases) {
      if ((candidate.secondary ? candidate.metric : candidate.name) == name) return candidate;
    }
    throw std::runtime_error("no case " + name + " in:\n" + ran.output + ran.errors);
  }

  launch::Captured ran;
  int status = 0;
  Result result;
};

}  // namespace whyslow
