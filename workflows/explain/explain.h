#pragma once

#include "workflows/changes/changes.h"
#include "workflows/run_folder/run.h"

// Profiles and changes -> findings. Everything here is a pure function.
namespace whyslow::explain {

struct Answer {
  Explanation explanation;
  std::array<std::vector<size_t>, 2> mode_runs;  // The profiled runs of mode_side() that were fast, and slow.
  bool wants_more_runs = false;                  // Of both sides: they could change the findings.
  bool wants_more_modes = false;                 // Of mode_side(): its fast and slow modes are not both caught yet.
};

// Explains a case from its scores and Case::profiles, and from pooled captures whose source paths are relative to the
// repository. A case with two sides and no verdict is explained from the totals of its profiles. `changes` may be
// empty.
Answer explain(const Case& measured, const CaseCaptures& captures, const changes::Changes& changes);

// Whether the scores show a change in time for profiles to explain.
bool time_changed(const Case& measured);
bool peak_memory_grew(const Case& measured);
// "base" or "head", where that side's processes fall into a fast and a slow mode; else empty.
std::string_view mode_side(const Case& measured);

}  // namespace whyslow::explain
