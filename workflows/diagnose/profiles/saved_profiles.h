#pragma once

#include <optional>
#include <string>

#include "workflows/store/run_folder/run.h"

// Explaining profiles that were taken earlier.
namespace whyslow::diagnosis {

// These give one side of a comparison, as a run with only a head. `operations` is the work that one profiled run
// covers, for profiles that do not record it. From a run folder, its head; from its subfolder base or head, that side.
Run saved_side(const fs::path& folder, std::optional<double> operations);
Run side_from_profile(Profile profile, const std::string& name, std::optional<double> operations);

// Pairs the cases of two such sides, judges their scores if they have any, and explains them. `header` says what was
// called, and when.
Run explain_saved(Result header, Run base, Run head, double threshold);

// Explains a diagnosis again, from its own base, head and changes.
Run explain_again(const Result& header, const fs::path& folder);

}  // namespace whyslow::diagnosis
