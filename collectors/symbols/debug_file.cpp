#include "collectors/symbols/debug_file.h"

#include <elfutils/libdwelf.h>

#include "collectors/symbols/cache_files.h"

namespace whyslow::symbols {

std::optional<ElfFile> find_debug_file(const ElfFile& binary, const fs::path& path) {
  const std::string id = binary.build_id();
  const fs::path system("/usr/lib/debug");
  std::vector<fs::path> candidates;
  if (id.size() > 2) candidates.push_back(system / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(binary.handle(), &checksum)) {
    const fs::path folder = path.parent_path();
    candidates.insert(candidates.end(),
                      {folder / link, folder / ".debug" / link, system / folder.relative_path() / link});
  }
  for (const fs::path& candidate : candidates) {
    auto file = ElfFile::open(candidate);
    if (!file || (!file->has_dwarf() && file->find(".symtab") == nullptr)) continue;
    if (id.empty() ? checksum_of(file->image()) == checksum : file->build_id() == id) return file;
  }
  return std::nullopt;
}

std::optional<ElfFile> embedded_symbols(const ElfFile& binary) {
  const ElfFile::Section* packed = binary.find(".gnu_debugdata");
  return packed == nullptr ? std::nullopt : ElfFile::from_bytes(binary.bytes_of(*packed));
}

}  // namespace whyslow::symbols
