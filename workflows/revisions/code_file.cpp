#include "workflows/revisions/code_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>

#include "profilers/jvm/archive.h"

namespace whyslow::revisions {
namespace {

bool has_separate_debug_file(Elf* elf, const fs::path& path) {
  const fs::path system = "/usr/lib/debug";
  std::vector<fs::path> places;
  GElf_Word checksum = 0;
  if (const char* name = dwelf_elf_gnu_debuglink(elf, &checksum)) {
    const fs::path folder = path.parent_path();
    places = {folder / name, folder / ".debug" / name, system / folder.relative_path() / name};
  }
  const void* id = nullptr;
  const ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
  std::string digits;
  for (ssize_t index = 0; index < length; ++index) {
    digits += fmt::format("{:02x}{}", static_cast<const unsigned char*>(id)[index], index == 0 ? "/" : "");
  }
  places.push_back(system / ".build-id" / (digits + ".debug"));
  std::error_code unreadable;
  return std::ranges::any_of(places, [&](const fs::path& place) { return fs::exists(place, unreadable); });
}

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
    : path_(std::move(path)), root_(std::move(root)), bytecode_(jvm::bytecode_in(path_)) {
  has_debug_information_ = bytecode_.has_value();  // javac writes lines by default.
  if (bytecode_) return;
  elf_version(EV_CURRENT);
  const Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  elf_.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf_.get(), names, header.sh_name);
    if (name != nullptr && std::string_view(name).ends_with("debug_info")) has_debug_information_ = true;
    if ((header.sh_flags & SHF_ALLOC) == 0 || header.sh_type == SHT_NOTE || header.sh_type == SHT_NOBITS) continue;
    if (const Elf_Data* data = elf_rawdata(section, nullptr))
      loaded_.emplace_back(static_cast<const char*>(data->d_buf), data->d_size);
  }
  has_debug_information_ = has_debug_information_ || has_separate_debug_file(elf_.get(), path_);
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
