#pragma once

#include <optional>
#include <string>

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {

// The file on this machine with the debug information that was stripped from `binary`, by build id or debug link.
std::optional<ElfFile> find_debug_file(const ElfFile& binary, const fs::path& path);

// A copy of compressed debug sections that is kept decompressed in the cache under `identity`. Empty where the file
// itself serves as well.
std::optional<ElfFile> decompressed_copy(const ElfFile& file, const std::string& identity);

}  // namespace whyslow::symbols
