#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profilers/launch/process.h"

namespace whyslow::jvm {

// A command that runs the `java` launcher, perhaps behind a prefix such as taskset.
struct JavaCommand {
  std::size_t launcher = 0;        // Indices into the command's words.
  std::size_t first_argument = 0;  // Of the program, after its main class or jar.
  std::vector<fs::path> class_path;
  std::string main_class;  // Empty with -jar, whose file is then the class path.
};

std::optional<JavaCommand> parse_java_command(const launch::Command& command);

// Also true for a script or a shell line that seems to start a JVM.
bool runs_java(const launch::Command& command);

// The command, with these options for its JVM. Where it does not name the launcher, every JVM that it starts gets them.
launch::Command with_jvm_options(launch::Command command, const std::vector<std::string>& options);

}  // namespace whyslow::jvm
