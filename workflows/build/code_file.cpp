#include "workflows/build/code_file.h"

#include <elfutils/libdw.h>

#include <algorithm>

#include "collectors/symbols/debug_file.h"
#include "profilers/jvm/archive.h"

namespace whyslow::revisions {
namespace {

// Compilers cut a path into pieces for wide moves, so a few bytes of it around the difference have to do.
bool differs_by_root(std::string_view left, std::string_view right, size_t at, std::string_view left_root,
                     std::string_view right_root) {
  constexpr size_t kPiece = 4;
  for (size_t start = at - std::min(at, kPiece - 1); start <= at && start + kPiece <= left.size(); ++start) {
    for (size_t place = 0; place + kPiece <= std::min(left_root.size(), right_root.size()); ++place) {
      if (left.substr(start, kPiece) == left_root.substr(place, kPiece) &&
          right.substr(start, kPiece) == right_root.substr(place, kPiece)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

CodeFile::CodeFile(fs::path path, fs::path root)
    : path_(std::move(path)),
      root_(std::move(root)),
      elf_(symbols::ElfFile::open(path_)),
      bytecode_(jvm::bytecode_in(path_)) {
  if (!elf_) return;
  for (const symbols::ElfFile::Section& section : elf_->sections()) {
    const GElf_Shdr& header = section.header;
    if ((header.sh_flags & SHF_ALLOC) == 0 || header.sh_type == SHT_NOTE || header.sh_type == SHT_NOBITS) continue;
    loaded_.push_back(elf_->bytes_of(section));
  }
}

bool CodeFile::has_debug_information() const {
  return !elf_ || elf_->has_dwarf() || symbols::find_debug_file(*elf_, path_);
}

bool CodeFile::is_compiled_from(const std::string& source) const {
  const symbols::DwarfHandle dwarf = elf_ ? elf_->open_dwarf() : nullptr;
  if (!dwarf) return elf_.has_value();
  const std::string name = '/' + fs::path(source).filename().string();
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr; dwarf_get_units(dwarf.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Files* files = nullptr;
    size_t count = 0;
    if (dwarf_getsrcfiles(&unit, &files, &count) != 0) continue;
    for (size_t index = 0; index < count; ++index) {
      // Builds spell its folder in many ways.
      if (('/' + std::string(dwarf_filesrc(files, index, nullptr, nullptr))).ends_with(name)) return true;
    }
  }
  return false;
}

bool CodeFile::loads_same_as(const CodeFile& other) const {
  if (bytecode_ || other.bytecode_) return bytecode_ == other.bytecode_;
  return !loaded_.empty() &&
         std::ranges::equal(loaded_, other.loaded_, [&](std::string_view left, std::string_view right) {
           if (left.size() != right.size()) return false;
           for (size_t at = 0; at < left.size(); ++at) {
             if (left[at] != right[at] && !differs_by_root(left, right, at, root_.native(), other.root_.native()))
               return false;
           }
           return true;
         });
}

}  // namespace whyslow::revisions
