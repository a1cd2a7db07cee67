#include "workflows/diagnose/experiments/layout_control.h"

#include <fmt/core.h>

#include <algorithm>

#include "workflows/diagnose/experiments/moved_code.h"

namespace whyslow::diagnose {
namespace {

// Above this, other instructions or other data are the likelier reason, unless a control can tell.
constexpr double kRareLayoutFactor = 1.3;
// Compilers align loops to 16 bytes, and processors fetch 64.
constexpr std::array<std::uint64_t, 3> kOtherAlignments{16, 32, 48};

// GNU ld puts the first section before all other code, and "R" keeps it from being collected. Other linkers keep the
// order of the file, where compilers put such a line before the functions.
constexpr std::array kPaddedSections{R"(.text.unlikely.whyslow,\"axR\",%progbits)", ".text"};

struct Move {
  explain::CostlyFrame frame;  // The innermost that has a symbol of its own.
  std::uint64_t address = 0;   // In the variant.
  std::vector<std::uint64_t> shifts;
};

Move needed_move(const revisions::BuiltSide& before, const revisions::BuiltSide& variant,
                 const std::vector<explain::CostlyFrame>& stack, double factor) {
  for (const explain::CostlyFrame& frame : stack) {
    changes::Programs was({before.root / frame.module}, {frame.function});
    changes::Programs is({variant.root / frame.module}, {frame.function});
    const auto old_code = was.pieces_of({frame.function});
    const auto new_code = is.pieces_of({frame.function});
    if (old_code.empty()) continue;
    if (new_code.empty()) break;
    Move move{frame, new_code[0].symbol->address};
    if (const auto shift = shift_of_same_code(old_code, new_code)) {
      if (*shift != 0) move.shifts = {*shift};
    } else if (factor < kRareLayoutFactor) {
      move.shifts.assign(kOtherAlignments.begin(), kOtherAlignments.end());
    }
    return move;
  }
  return {};
}

bool has_moved(const Move& move, const revisions::BuiltSide& control) {
  changes::Programs programs({control.root / move.frame.module}, {move.frame.function});
  const auto code = programs.pieces_of({move.frame.function});
  return !code.empty() && code[0].symbol->address != move.address;
}

}  // namespace

std::optional<std::vector<std::string>> layout_controls(const Diff& diff, Variants& variants,
                                                        const revisions::BuiltSide& before,
                                                        const revisions::BuiltSide& variant,
                                                        const std::vector<explain::CostlyFrame>& stack, double factor) {
  const Move move = factor < kMostLayoutFactor ? needed_move(before, variant, stack, factor) : Move();
  std::vector<std::string> trees;
  if (move.shifts.empty()) return trees;
  // Any file that is compiled by itself into the same binary will do.
  const auto unit = std::ranges::find_if(stack, [&](const explain::CostlyFrame& frame) {
    return frame.module == move.frame.module &&
           is_one_of(fs::path(frame.file).extension().native(), ".c .cc .cpp .cxx .C");
  });
  for (const char* section : unit == stack.end() ? std::span<const char* const>() : kPaddedSections) {
    trees.clear();
    for (const std::uint64_t shift : move.shifts) {
      const std::string padding = fmt::format(R"(__asm__(".pushsection {}\n.skip {}\n.popsection");)", section, shift);
      trees.push_back(diff.tree_with_appended(variant.tree, unit->file, '\n' + padding + '\n'));
    }
    const auto control = trees.front().empty() ? std::nullopt : variants.build(trees.front()).side;
    if (control && has_moved(move, *control)) return trees;
  }
  return factor < kRareLayoutFactor ? std::nullopt : std::optional(std::vector<std::string>());
}

}  // namespace whyslow::diagnose
