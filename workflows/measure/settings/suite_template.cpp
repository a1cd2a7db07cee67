#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "profilers/jvm/jmh_builds.h"
#include "support/text.h"
#include "workflows/measure/settings/suite.h"

namespace whyslow {
namespace {

constexpr std::string_view kStartingSuite =
    R"(# What whyslow builds and measures. With this file, one command is enough:
#
#     whyslow diagnose --base main
#
# Paths are relative to the repository's root. Options override what is set here.

# Runs in a clean private copy of each revision. whyslow adds debug information by itself.
{build}

# The revision to compare with when --base is not given. "main..." is the merge base with main.
# base = "main..."

# Files of the working tree to put on both sides: a benchmark that is newer than the base, or ignored input data.
# overlay = ["benchmarks"]

# Defaults for every benchmark. Each benchmark or suite may set its own.
# threshold = "2%"    # A smaller change counts as none.
# budget = "60s"      # Measuring time for each case.
# timeout = "10m"     # For each run.

[benchmarks.bench]
command = {command}

# [benchmarks.parse]
# command = "./bench --parse {{size}}"
# params = {{ size = [1000, 100000] }}     # One case for each value.
# setup = "./make-input {{size}} > input"  # Before each run, and not measured.
# check = "cmp - expected"               # Reads each run's output; a failure makes the side incorrect.
# cleanup = "rm -f input"

# Choose one with --suite. Without that option whyslow runs the suite "default", or else every benchmark.
# [suites]
# default = ["bench"]
# long = {{ benchmarks = ["bench", "parse"], budget = "10m" }}
)";

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

struct Guess {
  std::string build;  // Empty where there is nothing to build.
  std::string command;
};

bool mentions(const fs::path& file, std::string_view text) { return contains(try_read_file(file).value_or(""), text); }

// The first of the usual names that exists, or else the first.
std::string benchmark_script(const fs::path& root, std::initializer_list<const char*> extensions) {
  for (const char* stem :
       {"bench", "benchmark", "benchmarks/bench", "bench/index", "benchmark/index", "benchmarks/index"}) {
    for (const std::string extension : extensions) {
      if (fs::exists(root / (stem + extension))) return stem + extension;
    }
  }
  return std::string("bench") + *extensions.begin();
}

Guess for_gradle(const fs::path& root) {
  return {jvm::gather_jmh_from_gradle(fs::exists(root / "gradlew") ? "./gradlew jmhJar" : "gradle jmhJar"),
          jvm::kRunGatheredJmh};
}

Guess for_sbt(const fs::path& /*root*/) {
  return {jvm::gather_jmh_from_sbt("sbt -batch -error 'export Jmh/fullClasspathAsJars'"), jvm::kRunGatheredJmh};
}

Guess for_cargo(const fs::path& root) {
  if (fs::exists(root / "benches") || !fs::exists(root / "src/main.rs")) return {"cargo bench --no-run", "cargo bench"};
  const toml::table manifest = [&] {
    try {
      return toml::parse(read_file(root / "Cargo.toml"));
    } catch (const toml::parse_error&) {
      return toml::table();
    }
  }();
  return {"cargo build --release", "target/release/" + manifest["package"]["name"].value_or(std::string("bench"))};
}

Guess for_node(const fs::path& root) {
  const auto package = nlohmann::json::parse(read_file(root / "package.json"), nullptr, false);
  const auto has = [&](const std::string& path) { return package.contains(nlohmann::json::json_pointer(path)); };
  Guess guess{.command = has("/scripts/bench")       ? "npm run bench"
                         : has("/scripts/benchmark") ? "npm run benchmark"
                                                     : "node " + benchmark_script(root, {".js", ".mjs", ".cjs"})};
  if (has("/dependencies") || has("/devDependencies"))
    guess.build = fs::exists(root / "package-lock.json") ? "npm ci" : "npm install";
  if (has("/scripts/build")) guess.build += guess.build.empty() ? "npm run build" : " && npm run build";
  return guess;
}

// The project is not installed: each side imports the package from its own copy.
Guess for_python(const fs::path& root) {
  const std::string python = fs::exists(root / "src") ? "PYTHONPATH=src python3 " : "PYTHONPATH=. python3 ";
  const std::string script = benchmark_script(root, {".py"});
  const bool uses_pytest =
      std::ranges::any_of(std::array{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements-dev.txt"},
                          [&](const char* file) { return mentions(root / file, "pytest-benchmark"); });
  return {mentions(root / "setup.py", "ext_modules") ? "python3 setup.py build_ext --inplace" : "",
          python + (uses_pytest || !fs::exists(root / script) ? "-m pytest --benchmark-only" : script)};
}

struct Project {
  const char* markers;  // Any of these files.
  Guess fixed;
  Guess (*guess)(const fs::path& root) = nullptr;
};

// The first that fits.
const Project kProjects[] = {
    {"CMakeLists.txt",
     {"cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j $(nproc)", "build/bench"}},
    {"meson.build", {"meson setup build --buildtype=release && meson compile -C build", "build/bench"}},
    {"pom.xml", {"mvn -q package -DskipTests", "java -jar target/benchmarks.jar"}},
    {"build.gradle build.gradle.kts settings.gradle settings.gradle.kts", {}, for_gradle},
    {"build.sbt", {}, for_sbt},
    {"Cargo.toml", {}, for_cargo},
    {"go.mod", {"", "go test -bench=. ./..."}},
    {"configure", {"./configure && make -j $(nproc)", "./bench"}},
    {"configure.ac", {"autoreconf -i && ./configure && make -j $(nproc)", "./bench"}},
    {"pyproject.toml setup.py requirements.txt bench.py benchmark.py", {}, for_python},
    {"package.json", {}, for_node}};

Guess guess_for(const fs::path& root) {
  for (const Project& project : kProjects) {
    if (std::ranges::any_of(split(project.markers), [&](std::string_view file) { return fs::exists(root / file); }))
      return project.guess != nullptr ? project.guess(root) : project.fixed;
  }
  return {"make -j $(nproc)", "./bench"};
}

}  // namespace

std::string starting_suite(const fs::path& root, const std::string& build, const std::vector<std::string>& command) {
  const Guess guess = guess_for(root);
  const std::string& chosen = build.empty() ? guess.build : build;
  return fmt::format(kStartingSuite,
                     fmt::arg("build", chosen.empty() ? R"(# build = "make")" : "build = " + toml_string(chosen)),
                     fmt::arg("command", toml_string(command.empty() ? guess.command : shell_line(command))));
}

}  // namespace whyslow
