#pragma once

#include <filesystem>
#include <string>

#include "model/result.h"

namespace whyslow {

struct Run;
class RunFolderWriter;

// Writes every file of a run folder, and commits it.
void publish(RunFolderWriter& writer, Run& run);

// For standard output, with colour and width to suit it. It ends with the path of report.html where `folder` is given.
std::string terminal_report(const Result& result, const std::filesystem::path& folder = {});

// Where each function's cost lies in a run of `profile`, then as above.
std::string terminal_report(const Run& run, const std::filesystem::path& folder = {});

// One row for each case.
std::string csv_table(const Result& result);

// The text of summary.md, short enough for a comment on GitHub.
std::string markdown_summary(const Run& run);

}  // namespace whyslow
