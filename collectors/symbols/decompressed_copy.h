#pragma once

#include <optional>
#include <string>

#include "collectors/symbols/elf_file.h"

namespace whyslow::symbols {

// A copy of compressed debug sections that is kept decompressed in the cache under `identity`. Empty where the file
// itself serves as well, or cannot be decompressed.
std::optional<ElfFile> decompressed_copy(const ElfFile& file, const std::string& identity);

}  // namespace whyslow::symbols
