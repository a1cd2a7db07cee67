#include "workflows/build/changes/disassembler.h"

#include <capstone.h>

#include <algorithm>
#include <set>
#include <span>

namespace whyslow::changes {
namespace {

using symbols::ElfFile;

class Capstone {
 public:
  Capstone(cs_arch architecture, cs_mode mode) {
    if (cs_open(architecture, mode, &handle_) != CS_ERR_OK) return;
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    decoded_ = cs_malloc(handle_);
  }
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone() {
    if (decoded_ != nullptr) cs_free(decoded_, 1);
    cs_close(&handle_);
  }

  // Null for bytes that Capstone does not know.
  const cs_insn* decode(std::string_view code, std::uint64_t address) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.data());
    std::size_t size = code.size();
    return decoded_ != nullptr && cs_disasm_iter(handle_, &bytes, &size, &address, decoded_) ? decoded_ : nullptr;
  }
  bool branches() const {
    return std::ranges::any_of(std::span(decoded_->detail->groups, decoded_->detail->groups_count), [](int group) {
      return group == CS_GRP_JUMP || group == CS_GRP_CALL || group == CS_GRP_BRANCH_RELATIVE;
    });
  }

 private:
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

template <typename... Values>
void mix(Instruction& instruction, Values... values) {
  ((instruction.shape = (instruction.shape ^ static_cast<std::uint64_t>(values)) * 0x100000001b3 + 1), ...);
}

void mix_text(Instruction& instruction, std::string_view text) {
  mix(instruction, std::hash<std::string_view>()(text));
}

// Floating-point and vector constants are loaded from read-only data, and are as much part of the code as immediates.
void mix_constant(Instruction& instruction, const ElfFile& file, std::uint64_t address, std::size_t size) {
  const ElfFile::Section* section = file.section_at(address);
  if (section != nullptr && section->name.starts_with(".rodata")) mix_text(instruction, file.bytes_at(address, size));
}

void read_x86(Instruction& instruction, const cs_insn& decoded, bool branches, const ElfFile& file) {
  const auto is_address = [&](std::int64_t value) {
    return file.header().e_type == ET_EXEC && file.section_at(value) != nullptr;
  };
  for (const cs_x86_op& operand : std::span(decoded.detail->x86.operands, decoded.detail->x86.op_count)) {
    mix(instruction, operand.type, operand.size);
    if (operand.type == X86_OP_REG) mix(instruction, operand.reg);
    if (operand.type == X86_OP_IMM && branches) instruction.target = operand.imm;
    if (operand.type == X86_OP_IMM && !branches && !is_address(operand.imm)) instruction.immediate = operand.imm;
    if (operand.type != X86_OP_MEM) continue;
    const x86_op_mem& memory = operand.mem;
    mix(instruction, memory.segment, memory.base, memory.index, memory.scale);
    if (memory.base == X86_REG_RIP) {
      const std::uint64_t address = decoded.address + decoded.size + memory.disp;
      if (decoded.id != X86_INS_LEA) mix_constant(instruction, file, address, operand.size);
    } else if (memory.segment != X86_REG_FS && !is_address(memory.disp)) {
      mix(instruction, memory.disp);
    }
  }
}

// An address is made in two steps: its page by adrp, and the rest by an add or load on that register.
void read_aarch64(Instruction& instruction, const cs_insn& decoded, bool branches, std::set<unsigned>& page_registers) {
  const std::span operands(decoded.detail->arm64.operands, decoded.detail->arm64.op_count);
  const bool makes_address = decoded.id == ARM64_INS_ADRP || decoded.id == ARM64_INS_ADR;
  const bool adds_to_page =
      decoded.id == ARM64_INS_ADD && operands.size() > 1 && page_registers.contains(operands[1].reg);
  for (const cs_arm64_op& operand : operands) {
    mix(instruction, operand.type, operand.shift.type, operand.shift.value, operand.ext, operand.vas);
    if (operand.type == ARM64_OP_REG) mix(instruction, operand.reg);
    if (operand.type == ARM64_OP_FP) mix(instruction, std::hash<double>()(operand.fp));
    if (operand.type == ARM64_OP_MEM) {
      mix(instruction, operand.mem.base, operand.mem.index,
          page_registers.contains(operand.mem.base) ? 0 : operand.mem.disp);
    }
    if (operand.type != ARM64_OP_IMM || makes_address || adds_to_page) continue;
    if ((branches || decoded.id == ARM64_INS_BL) && &operand == &operands.back()) {
      instruction.target = operand.imm;
    } else {
      mix(instruction, std::exchange(instruction.immediate, operand.imm));
    }
  }
  if (makes_address) page_registers.insert(operands[0].reg);
}

}  // namespace

std::vector<Instruction> disassemble(const ElfFile& file, const symbols::Symbol& function) {
  const bool is_x86 = file.header().e_machine == EM_X86_64;
  if (!is_x86 && file.header().e_machine != EM_AARCH64) return {};
  Capstone capstone(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM);
  const std::string_view code = file.bytes_at(function.address, function.size);
  std::vector<Instruction> instructions;
  std::set<unsigned> page_registers;
  for (std::size_t offset = 0; offset < code.size();) {
    Instruction instruction{function.address + offset};
    const cs_insn* decoded = capstone.decode(code.substr(offset), instruction.address);
    const std::size_t size = decoded != nullptr ? decoded->size : is_x86 ? 1 : 4;
    mix_text(instruction, decoded != nullptr ? decoded->mnemonic : code.substr(offset, size));
    offset += size;
    if (decoded != nullptr && std::string_view(decoded->mnemonic) == "nop") continue;
    if (decoded != nullptr && is_x86) read_x86(instruction, *decoded, capstone.branches(), file);
    if (decoded != nullptr && !is_x86) read_aarch64(instruction, *decoded, capstone.branches(), page_registers);
    instructions.push_back(instruction);
  }
  return instructions;
}

}  // namespace whyslow::changes
