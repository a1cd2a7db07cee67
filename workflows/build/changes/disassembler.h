#pragma once

#include <cstdint>
#include <vector>

#include "collectors/symbols/binary.h"

namespace whyslow::changes {

// What is left of an instruction when everything that depends on the program's layout is taken out.
struct Instruction {
  std::uint64_t address = 0;
  std::uint64_t shape = 0;     // A hash of the operation, its registers and any constant that it loads.
  std::int64_t immediate = 0;  // Apart, because it may be a line number.
  std::uint64_t target = 0;    // Where a jump or call leads; 0 for other instructions.
};

// Without padding. Empty for a processor other than x86-64 and aarch64.
std::vector<Instruction> disassemble(const symbols::ElfFile& file, const symbols::Symbol& function);

}  // namespace whyslow::changes
