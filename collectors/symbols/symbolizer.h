#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whyslow::symbols {

struct SourceFrame {
  std::string function;  // Demangled and qualified, without parameters or clone suffixes such as .isra.0 and .cold.
  std::string file;      // Absolute where the debug information allows.
  std::uint32_t line = 0;
  std::uint32_t start_line = 0;
  // Where identical functions share the code, all their names. The chain then describes only one of them.
  std::string merged_name;
};

// Outermost first: the real function, then the calls inlined into it. Empty where nothing names the address.
using InlineChain = std::vector<SourceFrame>;

inline bool is_system_library(const std::string& path) {
  return path.starts_with("/usr/lib") || path.starts_with("/lib");
}

struct SharedBinary;

// Names the addresses of one ELF file. Answers are kept, in memory and in the user's cache, for the same content.
class Symbolizer {
 public:
  // Reads through its own duplicate of `descriptor`, because the file at `path` may have been replaced since.
  // `path` serves to find separate debug files.
  Symbolizer(int descriptor, const std::string& path);

  // One chain for each ELF virtual address. Callers pass a return address minus one.
  std::vector<InlineChain> resolve(std::span<const std::uint64_t> addresses);
  // A function that ends by jumping to another leaves no frame. Given the address that a call led to, and the function
  // of the next frame (empty if that is in another file, or there is none), these are the frames that lay in between,
  // outermost first. Where the jumps allow several ways, only the frames that all share are given.
  std::vector<InlineChain> left_by_tail_calls(std::uint64_t callee, std::string_view reached);
  // Functions with identical code may share one address, which has the name of only one. Where a call led to `callee`,
  // and that is such code with the name `reached`, this is the function that the source calls; otherwise empty.
  InlineChain merged_callee(std::uint64_t return_address, std::uint64_t callee, std::string_view reached);
  // The variable that holds the address, with "+offset" where it is not at the start; empty when there is none.
  std::string variable_at(std::uint64_t address);
  bool has_debug_information();
  // Why debug information that was needed so far could not be used, and what to do; empty when all could.
  std::string shortfall();

 private:
  std::shared_ptr<SharedBinary> shared_;
};

// Names from /proc/kallsyms; empty where unknown.
std::vector<std::string> resolve_kernel(std::span<const std::uint64_t> addresses);

// Names from the text of a JIT's perf-PID.map; empty where unknown.
std::vector<std::string> resolve_perf_map(const std::string& map_text, std::span<const std::uint64_t> addresses);

}  // namespace whyslow::symbols
