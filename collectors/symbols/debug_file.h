#pragma once

#include <optional>

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {

// The file on this machine with the debug information that was stripped from `binary`, by build id or debug link.
std::optional<ElfFile> find_debug_file(const ElfFile& binary, const fs::path& path);

// The symbol table that Fedora and its relatives keep, compressed, in a stripped binary ("MiniDebugInfo").
std::optional<ElfFile> embedded_symbols(const ElfFile& binary);

}  // namespace whyslow::symbols
