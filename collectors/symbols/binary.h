#pragma once

#include <memory>
#include <optional>
#include <string>

#include "collectors/symbols/code_map_store.h"
#include "collectors/symbols/elf_file.h"
#include "collectors/symbols/symbol_table.h"

namespace whyslow::symbols {

class DebugInfo;

// A program or library with all that names its code. Each part is read when it is first needed. One thread at a time.
class Binary {
 public:
  Binary(ElfFile file, const fs::path& path);
  ~Binary();

  const ElfFile& file() const { return file_; }
  bool has_debug_information() const { return file_.has_dwarf() || (debug_file_ && debug_file_->has_dwarf()); }
  const SymbolTable& symbols();
  // The reference holds until the next call.
  const CodeMap& map_at(std::uint64_t address);
  // The function that the source calls there, without a line; empty where the debug information does not say.
  InlineChain function_called_before(std::uint64_t return_address);
  // The compiler of the code at the address, with its flags where it recorded them; empty where unknown.
  std::string producer_at(std::uint64_t address);
  // Why debug information that was needed so far could not be used, and what to do; empty when all could.
  std::string shortfall() const;
  // Adds new code maps to the user's cache.
  void save() { store_.save(); }

 private:
  DebugInfo* debug_info();

  ElfFile file_;
  fs::path path_;
  std::optional<ElfFile> debug_file_;
  std::string identity_;
  CodeMapStore store_;
  std::optional<ElfFile> decompressed_;
  std::optional<ElfFile> embedded_symbols_;
  std::optional<SymbolTable> symbols_;
  std::unique_ptr<DebugInfo> debug_info_;
  CodeMap unnamed_;
};

}  // namespace whyslow::symbols
