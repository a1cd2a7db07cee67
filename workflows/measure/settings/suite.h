#pragma once

#include <string>
#include <vector>

#include "workflows/measure/settings/settings.h"

// whyslow.toml
namespace whyslow {

inline constexpr std::string_view kSuiteFile = "whyslow.toml";

// The top of the checkout around the current folder; outside one, the current folder.
fs::path project_root();

// Fills the settings from `file`, or else from the nearest whyslow.toml between the current folder and the project's
// root, if there is one. An empty `suite` means the suite "default", or else every benchmark. Returns the limits and
// the threshold for a command that is not in the file.
Benchmark apply_suite(Settings& settings, const std::string& suite, const fs::path& file = {});

// A commented file to start from. What is not given is guessed from the files at `root`.
std::string starting_suite(const fs::path& root, const std::string& build, const std::vector<std::string>& command);

}  // namespace whyslow
