#include "collectors/symbols/tail_calls.h"

namespace whyslow::symbols {
namespace {

constexpr int kLongestChain = 4;
constexpr int kMostSearchedFunctions = 64;

struct Jump {
  std::uint64_t from;
  std::uint64_t to;
};

// What the bytes at `offset` would jump by, if they were a jump. There is no need to know where instructions start:
// other bytes hardly ever happen to lead to the very start of a function.
std::optional<std::int64_t> jump_distance(std::string_view code, std::size_t offset, bool is_x86) {
  if (!is_x86) {
    const auto word = value_at<std::uint32_t>(code, offset);
    if (offset % 4 != 0 || word >> 26 != 0b000101) return std::nullopt;
    return static_cast<std::int32_t>(word << 6) >> 4;
  }
  const auto opcode = value_at<std::uint8_t>(code, offset);
  if (opcode == 0xe9) return 5LL + value_at<std::int32_t>(code, offset + 1);
  if (opcode == 0xeb) return 2 + value_at<std::int8_t>(code, offset + 1);
  const bool is_conditional = opcode == 0x0f && value_at<std::uint8_t>(code, offset + 1) >> 4 == 8;
  return is_conditional ? std::optional<std::int64_t>(6LL + value_at<std::int32_t>(code, offset + 2)) : std::nullopt;
}

std::vector<Jump> jumps_out_of(const ElfFile& file, const CodeMap& function) {
  const std::string_view code = file.bytes_at(function.begin, function.end - function.begin);
  std::vector<Jump> jumps;
  for (std::size_t offset = 0; offset < code.size(); ++offset) {
    const auto distance = jump_distance(code, offset, file.header().e_machine == EM_X86_64);
    if (!distance || offset + *distance < code.size()) continue;
    const Jump jump{function.begin + offset, function.begin + offset + *distance};
    const ElfFile::Section* section = file.section_at(jump.to);
    if (section != nullptr && (section->header.sh_flags & SHF_EXECINSTR) != 0) jumps.push_back(jump);
  }
  return jumps;
}

class TailCallSearch {
 public:
  TailCallSearch(Binary& binary, std::string_view reached) : binary_(binary), reached_(reached) {}

  // The function that starts at the address, without a line; none where no function does.
  InlineChain function_at(std::uint64_t address) {
    const CodeMap& map = binary_.map_at(address);
    InlineChain chain = map.begin == address ? map.chain_at(address) : InlineChain();
    chain.resize(std::min<std::size_t>(chain.size(), 1));
    for (SourceFrame& frame : chain) frame.line = 0;
    return chain;
  }

  // The jumps that lead from a function to the one that was reached; empty where none do.
  std::vector<InlineChain> way_from(std::uint64_t start, int depth) {
    if (depth >= kLongestChain || ++searched_ > kMostSearchedFunctions) return {};
    const InlineChain self = function_at(start);
    const CodeMap map = binary_.map_at(start);
    std::vector<std::vector<InlineChain>> ways;
    std::vector<Jump> onward;
    for (const Jump& jump : jumps_out_of(binary_.file(), map)) {
      const InlineChain target = function_at(jump.to);
      if (target.empty() || target[0].function == self[0].function) continue;
      const bool is_stub = target[0].function.ends_with("@plt");
      if (reached_.empty() ? is_stub : target[0].function == reached_) {
        ways.push_back({map.chain_at(jump.from)});
      } else if (!is_stub) {
        onward.push_back(jump);
      }
    }
    if (!ways.empty()) onward.clear();
    for (const Jump& jump : onward) {
      std::vector<InlineChain> way = way_from(jump.to, depth + 1);
      if (way.empty()) continue;
      way.insert(way.begin(), map.chain_at(jump.from));
      ways.push_back(std::move(way));
    }
    if (ways.size() > 1) return {self};
    return ways.empty() ? std::vector<InlineChain>() : std::move(ways[0]);
  }

 private:
  Binary& binary_;
  std::string_view reached_;
  int searched_ = 0;
};

}  // namespace

std::vector<InlineChain> left_by_tail_calls(Binary& binary, std::uint64_t callee, std::string_view reached) {
  const ElfFile::Section* section = binary.file().section_at(callee);
  if (section == nullptr || (section->header.sh_flags & SHF_EXECINSTR) == 0) return {};
  TailCallSearch search(binary, reached);
  InlineChain called = search.function_at(callee);
  if (called.empty() || called[0].function == reached || called[0].function.ends_with("@plt")) return {};
  std::vector<InlineChain> way = search.way_from(callee, 0);
  if (way.empty()) way.push_back(std::move(called));
  return way;
}

}  // namespace whyslow::symbols
