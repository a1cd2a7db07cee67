#include "workflows/diagnose/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "workflows/changes/programs.h"

namespace whyslow::diagnose {
namespace {

constexpr double kMostLayoutFactor = 2.2;  // A loop of one cycle takes two where it straddles a boundary.
// Where the costly function has other instructions too, they are the likelier reason for more than this.
constexpr double kMostLayoutFactorInChangedCode = 1.3;
constexpr std::uint64_t kPage = 4096;  // Code is loaded at a random page, so only its place within one matters.
// Compilers align loops to 16 bytes, and processors fetch 64.
constexpr std::array<std::uint64_t, 3> kOtherAlignments{16, 32, 48};

// Linkers put this section before all other code, and "R" keeps them from collecting it.
std::string padding(std::uint64_t bytes) {
  return fmt::format(
      "\n__asm__(\".pushsection .text.unlikely.whyslow,\\\"axR\\\",%progbits\\n.skip {}\\n.popsection\");\n", bytes);
}

std::optional<std::vector<std::uint64_t>> shifts_to_try(const revisions::Side& before, const revisions::Side& variant,
                                                        const std::vector<explain::CostlyFrame>& stack, double factor) {
  for (const explain::CostlyFrame& frame : stack) {
    changes::Programs was({before.root / frame.module}, {frame.function});
    changes::Programs is({variant.root / frame.module}, {frame.function});
    const auto old_code = was.pieces_of({frame.function});
    const auto new_code = is.pieces_of({frame.function});
    if (old_code.empty()) continue;  // It is inlined into a caller.
    const changes::CodeChange change = changes::compare_code(old_code, new_code, {});
    if (change == changes::CodeChange::identical || change == changes::CodeChange::moved) {
      const std::uint64_t shift = (old_code[0].symbol->address - new_code[0].symbol->address) % kPage;
      return shift == 0 ? std::nullopt : std::optional(std::vector{shift});
    }
    if (factor >= kMostLayoutFactorInChangedCode) break;
    return std::vector(kOtherAlignments.begin(), kOtherAlignments.end());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> layout_controls(const Diff& diff, const revisions::Side& before,
                                                        const revisions::Side& variant,
                                                        const std::vector<explain::CostlyFrame>& stack, double factor) {
  std::vector<std::string> trees;
  const auto shifts = factor < kMostLayoutFactor ? shifts_to_try(before, variant, stack, factor) : std::nullopt;
  if (!shifts) return trees;
  // Any file that is compiled by itself into the same binary will do.
  for (const explain::CostlyFrame& frame : stack) {
    if (frame.module != stack.front().module ||
        !is_one_of(fs::path(frame.file).extension().native(), ".c .cc .cpp .cxx .C"))
      continue;
    for (const std::uint64_t shift : *shifts)
      trees.push_back(diff.tree_with_appended(variant.tree, frame.file, padding(shift)));
    std::erase(trees, "");
    if (!trees.empty()) return trees;
  }
  return factor < kUsualLayoutFactor ? std::nullopt : std::optional(trees);
}

}  // namespace whyslow::diagnose
