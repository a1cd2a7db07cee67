#pragma once

#include <span>

#include "workflows/store/history/history_folder.h"

namespace whyslow::history {

struct IntakeOptions {
  std::string commit;   // Of the head. Empty: the one that the results name, else the current repository's HEAD.
  std::string machine;  // A name for it. Empty: what the results say of it.
};

// Adds each side of run folders and saved results, and returns one line on each. Nothing is added unless all can be
// read.
std::string add_results(const Store& store, std::span<const fs::path> paths, const IntakeOptions& options);

// The hash of a revision of the current repository, or else the text itself.
std::string commit_or_label(const std::string& revision);

}  // namespace whyslow::history
