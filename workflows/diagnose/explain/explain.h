#pragma once

#include <span>

#include "workflows/build/changes/changes.h"
#include "workflows/store/run_folder/run.h"

// Profiles and changes -> where a cost shows, how it is spent, and which edits to suspect. All are pure functions.
namespace whyslow::explain {

// A measured case, and its pooled captures, whose source paths are relative to the repository.
struct Profiled {
  const Case& measured;
  const CaseCaptures& captures;
  std::span<const ProfileSummary> summaries;
  const changes::Changes& changes;  // May be empty.
};

struct Answer {
  Explanation explanation;
  bool wants_more_modes = false;  // Of mode_side(): its fast and slow modes are not both caught yet.
};

// No finding is confirmed. A case with two sides and no verdict is explained from the totals of its profiles.
Answer explain(const Profiled& profiled);

// Whether the scores show a change in time for profiles to explain.
bool time_changed(const Case& measured);
bool peak_memory_grew(const Case& measured);
// The side whose processes fall into a fast and a slow mode, if there is one.
std::optional<Side> mode_side(const Case& measured);

enum class Quantity { score, peak_memory };

// What the profiles hold against one edit, as parts of the change.
struct Suspect {
  double on_own_lines = 0;  // Callees included.
  double nearby = 0;        // In the function around it, or in one that uses what it declares.

  double weight() const { return on_own_lines + nearby; }
};

// One for each of Changes::edits.
std::vector<Suspect> suspects(const Profiled& profiled, Quantity quantity);

struct CostlyFrame {
  std::string function;
  std::string file;
  std::string module;
};

struct EditProfile {
  Finding finding;                 // Its function, mechanism, call path and hot lines, and no more.
  std::vector<CostlyFrame> stack;  // Where the cost shows, or else where most time goes. Innermost first.
  double most_computation = 0;     // How much of the change in time can be computation, noise allowed for.
};

// What the profiles show of an edit that is known to cause this part of the change, beside the `other_causes`.
EditProfile profile_of_edit(const Profiled& profiled, Quantity quantity, std::optional<size_t> edit, double part,
                            const std::vector<size_t>& other_causes);

// A function in which both sides spend much time, and the head of `variant` hardly any. Empty where there is none.
std::string work_left_out(const Profiled& profiled, const Profiled& variant);

}  // namespace whyslow::explain
