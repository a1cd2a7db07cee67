#include <algorithm>

#include "collectors/symbols/names.h"
#include "workflows/build/changes/disassembler.h"
#include "workflows/build/changes/programs.h"

namespace whyslow::changes {
namespace {

struct Listing {
  explicit Listing(const CodePiece& piece)
      : piece(piece), instructions(disassemble(piece.binary->file(), *piece.symbol)) {}

  bool holds(std::uint64_t address) const { return address - piece.symbol->address < piece.symbol->size; }
  std::ptrdiff_t position_of(std::uint64_t address) const {
    return std::ranges::lower_bound(instructions, address, {}, &Instruction::address) - instructions.begin();
  }
  std::string callee_at(std::uint64_t address) const {
    const symbols::SymbolTable& table = piece.binary->symbols();
    const symbols::Symbol* callee = table.function_at(address);
    return callee == nullptr ? "" : symbols::without_template_arguments(table.name_of(*callee));
  }

  CodePiece piece;
  std::vector<Instruction> instructions;
};

// How far the immediate lies from each line that it could stand for, by function.
std::set<std::pair<std::string, std::int64_t>> distances_to_lines(const Listing& listing,
                                                                  const Instruction& instruction) {
  constexpr std::int64_t kLinesOfOneCall = 4;
  const symbols::CodeMap& map = listing.piece.binary->map_at(instruction.address);
  std::set<std::pair<std::string, std::int64_t>> distances;
  for (const symbols::SourceFrame& frame : map.chain_at(instruction.address)) {
    const std::int64_t distance = instruction.immediate - frame.line;
    if (frame.line != 0 && std::abs(distance) <= kLinesOfOneCall) distances.emplace("", distance);
  }
  // The compiler may have moved the instruction to another line, or merged it with another's.
  for (const symbols::CodeMap::Row& row : map.rows) {
    const symbols::CodeMap::Scope& scope = map.scopes[row.scope];
    const std::int64_t distance = instruction.immediate - scope.start_line;
    if (row.line == instruction.immediate) distances.emplace(map.text(scope.name), distance);
  }
  return distances;
}

bool are_line_numbers(const Listing& base, const Listing& head, std::size_t at) {
  const auto distances = distances_to_lines(base, base.instructions[at]);
  return std::ranges::any_of(distances_to_lines(head, head.instructions[at]),
                             [&](const auto& distance) { return distances.contains(distance); });
}

bool lead_to_same(const Listing& base, const Listing& head, std::size_t at, const Renames& renames) {
  const std::uint64_t from = base.instructions[at].target;
  const std::uint64_t to = head.instructions[at].target;
  if (from == 0 || to == 0) return from == to;
  if (base.holds(from) || head.holds(to)) {
    return base.holds(from) && head.holds(to) && base.position_of(from) == head.position_of(to);
  }
  const std::pair callees(base.callee_at(from), head.callee_at(to));
  return callees.first == callees.second || renames.contains(callees);
}

bool is_same_code(const Listing& base, const Listing& head, const Renames& renames) {
  if (!std::ranges::equal(base.instructions, head.instructions, {}, &Instruction::shape, &Instruction::shape))
    return false;
  for (std::size_t at = 0; at < base.instructions.size(); ++at) {
    if (!lead_to_same(base, head, at, renames)) return false;
    if (base.instructions[at].immediate != head.instructions[at].immediate && !are_line_numbers(base, head, at))
      return false;
  }
  return true;
}

}  // namespace

CodeChange compare_code(const std::vector<CodePiece>& base, const std::vector<CodePiece>& head,
                        const Renames& renames) {
  if (base.empty() || head.empty()) return CodeChange::unknown;
  if (base.size() != head.size()) return CodeChange::differs;
  // Instances of a template may come in another order.
  std::vector<Listing> unmatched(head.begin(), head.end());
  for (const CodePiece& piece : base) {
    const Listing listing(piece);
    if (listing.instructions.empty()) return CodeChange::unknown;
    const auto same =
        std::ranges::find_if(unmatched, [&](const Listing& other) { return is_same_code(listing, other, renames); });
    if (same == unmatched.end()) return CodeChange::differs;
    unmatched.erase(same);
  }
  return base[0].symbol->address == head[0].symbol->address ? CodeChange::identical : CodeChange::moved;
}

}  // namespace whyslow::changes
