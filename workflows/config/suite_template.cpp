#include <fmt/core.h>
#include <toml++/toml.h>

#include <sstream>

#include "support/text.h"
#include "workflows/config/suite.h"

namespace whyslow {
namespace {

constexpr std::string_view kStartingSuite =
    R"(# What whyslow builds and measures. With this file, one command is enough:
#
#     whyslow diagnose --base main
#
# Paths are relative to the repository's root. Options override what is set here.

# Runs in a clean private copy of each revision. whyslow adds debug information by itself.
build = {build}

# The revision to compare with when --base is not given. "main..." is the merge base with main.
# base = "main..."

# Files of the working tree to put on both sides: a benchmark that is newer than the base, or ignored input data.
# overlay = ["benchmarks"]

# Defaults for every benchmark. Each benchmark or suite may set its own.
# threshold = "2%"    # A smaller change counts as none.
# budget = "60s"      # Measuring time for each case.
# timeout = "10m"     # For each run.

[benchmarks.main]
command = {command}

# [benchmarks.parse]
# command = "./bench --parse {{size}}"
# params = {{ size = [1000, 100000] }}     # One case for each value.
# setup = "./make-input {{size}} > input"  # Before each run, and not measured.
# check = "cmp output expected"          # After each run; a failure makes the side incorrect.
# cleanup = "rm -f output"

# Choose one with --suite. Without that option whyslow runs the suite "default", or else every benchmark.
# [suites]
# default = ["main"]
# long = {{ benchmarks = ["main", "parse"], budget = "10m" }}
)";

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

struct BuildSystem {
  const char* marker;
  const char* build;
  const char* command;
};

constexpr BuildSystem kBuildSystems[] = {
    {"CMakeLists.txt", "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j $(nproc)",
     "build/bench"},
    {"meson.build", "meson setup build --buildtype=release && meson compile -C build", "build/bench"},
    {"pom.xml", "mvn -q package -DskipTests", "java -jar target/benchmarks.jar"},
    {"configure", "./configure && make -j $(nproc)", "./bench"},
    {"configure.ac", "autoreconf -i && ./configure && make -j $(nproc)", "./bench"},
    {".", "make -j $(nproc)", "./bench"}};

}  // namespace

std::string starting_suite(const fs::path& root, const std::string& build, const std::vector<std::string>& command) {
  const BuildSystem* guess = kBuildSystems;
  while (guess + 1 != std::end(kBuildSystems) && !fs::exists(root / guess->marker)) ++guess;
  return fmt::format(kStartingSuite, fmt::arg("build", toml_string(build.empty() ? guess->build : build)),
                     fmt::arg("command", toml_string(command.empty() ? guess->command : shell_line(command))));
}

}  // namespace whyslow
