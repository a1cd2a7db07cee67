#include "collectors/unwind/expression.h"

#include <dwarf.h>

#include <vector>

namespace whyslow::unwind {
namespace {

using Word = std::uint64_t;

std::optional<Word> combine(int operation, Word left, Word right) {
  switch (operation) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right & 63);
    case DW_OP_ge:
      return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<ExpressionResult> evaluate(std::span<const Dwarf_Op> operations, const Registers& registers,
                                         const StackMemory& memory, Word frame_address) {
  std::vector<Word> stack;
  bool is_value = false;
  const auto pop = [&] {
    const Word top = stack.back();
    stack.pop_back();
    return top;
  };
  const auto register_plus = [&](Word number, Word offset) {
    return registers.has(number) ? std::optional(registers.values[number] + offset) : std::nullopt;
  };
  for (const Dwarf_Op& operation : operations) {
    const int atom = operation.atom;
    std::optional<Word> result;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      result = atom - DW_OP_lit0;
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
      result = operation.number;
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      result = register_plus(atom - DW_OP_breg0, operation.number);
    } else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
      is_value = atom == DW_OP_regx;
      result = register_plus(operation.number, is_value ? 0 : operation.number2);
    } else if (atom == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (stack.empty()) {
      return std::nullopt;
    } else if (atom == DW_OP_stack_value) {
      is_value = true;
      result = pop();
    } else if (atom == DW_OP_plus_uconst) {
      result = pop() + operation.number;
    } else if (atom == DW_OP_deref) {
      result = memory.read(pop());
    } else if (stack.size() >= 2) {
      const Word right = pop();
      result = combine(atom, pop(), right);
    }
    if (!result) return std::nullopt;
    stack.push_back(*result);
  }
  if (stack.empty()) return std::nullopt;
  return ExpressionResult{stack.back(), is_value};
}

}  // namespace whyslow::unwind
