#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Why a case changed. Costs are per operation.
namespace whyslow {

enum class Mechanism { cpu, kernel, blocked, lock, alloc, gc };
enum class Changed { source, code, no, unknown };

// The edit behind a finding.
struct Cause {
  std::string file;
  int line = 0;
  std::string commit;  // Empty for an uncommitted edit.
  std::string subject;
  std::string hunk;  // In unified diff form, with its "@@" line.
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
  std::optional<Cause> cause;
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

struct Explanation {
  std::vector<Finding> findings;
  double base_mean = 0;  // In ns/op; shares are parts of the difference of these two.
  double head_mean = 0;
  std::optional<double> unexplained;     // Unset where there was no change to explain.
  std::vector<Finding> memory_findings;  // In bytes.
  std::vector<Finding> mode_findings;    // The slow mode against the fast one, in one revision.
  std::vector<std::string> remarks;
  std::map<std::string, std::string> renames;  // A function's name in the base, and in the head.
};

}  // namespace whyslow
