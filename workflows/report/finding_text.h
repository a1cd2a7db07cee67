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

// For each case, the first in rank of those with just the same confirmed edits; it is told for all of them.
std::vector<std::size_t> firsts_with_same_cause(const Result& result);
// "the same edit is confirmed for parse (+3.1 ms, 98%) and lex (+1.0 ms, 103%)". Empty where there is no other.
std::string others_with_same_cause(const Result& result, std::size_t at);

// Relative to the run folder, once the case's profiles are listed. Empty where the case has nothing to undo.
fs::path undo_patch_file(const Case& entry);

}  // namespace whyslow
