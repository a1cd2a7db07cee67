#pragma once

#include <span>
#include <string>

#include "model/result.h"
#include "support/files.h"

// Results that were measured earlier, by whyslow or by another harness. A path is a file of any known format, "-" for
// standard input, a run folder, or a folder of those. Several runs of a case are pooled, with one value for each
// process.
namespace whyslow {

// With one side, "head".
Result read_saved(std::span<const fs::path> paths);

// Matches the cases of two sides and judges them. `filter` is a pattern for their names; the caller sets `invocation`.
Result compare_saved(std::span<const fs::path> base, std::span<const fs::path> head, double threshold,
                     const std::string& filter = {});

}  // namespace whyslow
