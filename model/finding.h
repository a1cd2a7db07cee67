#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/side.h"

// Why a case changed. Costs are per operation.
namespace whyslow {

enum class Mechanism { cpu, kernel, blocked, lock, alloc, gc };
enum class Changed { source, code, no, unknown };
// `location`: only where the cost shows. `suspected`: profiles point to an edit. `confirmed`: undoing it was measured.
enum class Certainty { location, suspected, confirmed };

// One hunk of the edit behind a finding.
struct Cause {
  std::string file;
  int line = 0;
  std::string commit;  // Empty for an uncommitted edit.
  std::string subject;
  std::string hunk;                // In unified diff form, with its "@@" line.
  bool head_lacks_commit = false;  // The commit is in the base's history only, so the hunk shows it in reverse.
};

struct HotLine {
  std::string file;
  int line = 0;
  std::string text;
  double cost = 0;
};

struct Finding {
  std::string function;
  std::string file;  // Relative to the repository where it lies inside.
  int line = 0;
  Changed changed = Changed::unknown;
  Certainty certainty = Certainty::location;
  std::optional<Cause> cause;
  std::vector<Cause> tied;  // The edit's further hunks, where it has several.
  std::string patch;        // Undoes a confirmed edit at the head.
  Mechanism kind = Mechanism::cpu;
  std::string unit = "ns/op";
  double delta = 0;
  std::array<double, 2> interval{};
  double share = 0;
  std::vector<std::string> stack;
  std::vector<std::string> evidence;  // Plain sentences with figures, the mechanism first.
  std::vector<HotLine> base_lines;
  std::vector<HotLine> head_lines;
};

// How cost grows with one numeric parameter: cost = factor * value ^ exponent.
struct Growth {
  struct Fit {
    std::vector<std::array<double, 2>> points;  // Parameter value and cost.
    double factor = 0;
    double exponent = 0;
  };
  std::string parameter;
  std::string subject;  // A function, or the case's name for the whole.
  std::string unit;     // "ns/op" or "bytes"
  Fit base;
  Fit head;
  std::string sentence;
};

// One variant of the sources that was built and measured, in the search for the cause.
struct Experiment {
  enum class Outcome { as_base, as_head, between, unclear, unusable };
  std::string variant;  // "the head without planner.cpp:71"
  Outcome outcome = Outcome::unclear;
  std::string detail;  // Why it is unusable, or what it was for.
  std::optional<double> score;
  std::string unit;
  int runs = 0;
};

struct Explanation {
  std::vector<Finding> findings;
  double base_mean = 0;  // In ns/op; shares are parts of the difference of these two.
  double head_mean = 0;
  std::optional<double> unexplained;                  // Unset where there was no change to explain.
  std::vector<Finding> memory_findings;               // In bytes.
  std::vector<Finding> mode_findings;                 // The slow mode against the fast one, in one revision.
  std::optional<Side> mode_side;                      // The side whose modes were compared.
  std::array<std::vector<std::size_t>, 2> mode_runs;  // That side's fast and slow profiled runs, by their "run" label.
  std::vector<Experiment> experiments;
  std::string undo_patch;  // Undoes all the confirmed regressions at once.
  std::vector<std::string> remarks;
  std::map<std::string, std::string> renames;  // A function's name in the base, and in the head.
};

}  // namespace whyslow
