#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"
#include "support/files.h"

// Findings in words, for the terminal, the summary and the annotations. Only a confirmed edit is called the cause.
namespace whyslow {

struct FindingRow {
  const Finding* finding = nullptr;  // None in the row "unexplained".
  std::string delta;
  std::string share;
};

struct FindingGroup {
  std::string_view heading;  // Empty for the findings that explain the score.
  std::vector<FindingRow> rows;
};

// Only groups that have rows.
std::vector<FindingGroup> finding_groups(const Explanation& explanation);

// "planner.cpp:71": the edit where one is named, or else the function.
std::string place_of(const Finding& finding);
// "confirmed, in 3f2a1c9", "suspect only, not confirmed; changed in 3f2a1c9", "where the cost shows; not changed"
std::string describe_certainty(const Finding& finding);
// "; the cause is the edit at planner.cpp:71 in best_split, confirmed by undoing it". Empty without a finding.
std::string headline_clause(const std::vector<Finding>& findings);

// The cases with just the same confirmed edits as one case.
struct SameCause {
  std::size_t first = 0;  // In rank. It is told for all of them.
  // "the same cause is confirmed for parse (+3.1 ms, 98%), lex (+1.0 ms, 103%)". Empty where there is no other.
  std::string others;
};
// For each case.
std::vector<SameCause> same_causes(const Result& result);

// Relative to the run folder, once the case's profiles are listed. Empty where the case has nothing to undo.
fs::path undo_patch_file(const Result& result, const Case& entry);

}  // namespace whyslow
