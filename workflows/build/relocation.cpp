#include "workflows/build/relocation.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "collectors/symbols/elf_file.h"
#include "support/failure.h"

namespace whyslow::revisions {
namespace {

// Long enough that moves of 8 bytes, at any alignment, hold a whole piece of it.
constexpr size_t kRandomLetters = 16;
// Long enough never to occur by chance.
constexpr size_t kPieceBytes = 6;
// As long as a piece, so that a last move which overlaps a single random letter is seen too.
constexpr std::string_view kSlotSuffix = ".build";

// Several times as fast as string_view::find on binary data.
size_t offset_of(std::string_view bytes, std::string_view part, size_t start = 0) {
  const void* found = memmem(bytes.data() + start, bytes.size() - start, part.data(), part.size());
  return found != nullptr ? static_cast<const char*>(found) - bytes.data() : std::string_view::npos;
}

bool occurs_in(std::string_view bytes, std::string_view part) {
  return offset_of(bytes, part) != std::string_view::npos;
}

bool has_compressed_section(std::string_view output) {
  const auto file = output.starts_with(ELFMAG) ? symbols::ElfFile::from_bytes(output) : std::nullopt;
  return file && std::ranges::any_of(file->sections(), [](const symbols::ElfFile::Section& section) {
           return (section.header.sh_flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug");
         });
}

}  // namespace

std::string slot_name(unsigned number) {
  std::mt19937 random(number);
  std::string name;
  while (name.size() < kRandomLetters - 1) name += static_cast<char>('a' + random() % 26);
  // After a letter, the suffix would be a piece of words such as "meson.build".
  name += static_cast<char>('0' + random() % 10);
  return name.append(kSlotSuffix);
}

void replace_slot_name(std::span<char> bytes, std::string_view from, std::string_view to) {
  const std::string_view text(bytes.data(), bytes.size());
  for (size_t at = 0; (at = offset_of(text, from, at)) != std::string_view::npos; at += from.size()) {
    to.copy(&bytes[at], from.size());
  }
}

std::string without_slot_name(std::string bytes, std::string_view name) {
  replace_slot_name(bytes, name, std::string(name.size(), '#'));
  return bytes;
}

Mobility mobility_of(std::string_view output, std::string_view name) {
  const std::string rest = without_slot_name(std::string(output), name);
  for (size_t start = 0; start < kRandomLetters; ++start) {
    if (occurs_in(rest, name.substr(start, kPieceBytes))) return Mobility::bound;
  }
  if (has_compressed_section(output)) return Mobility::bound;
  constexpr std::string_view kBitcodeStart("BC\xc0\xde\x35\x14\0\0", 8);
  return occurs_in(rest, ".gnu.lto_") || occurs_in(rest, kBitcodeStart) ? Mobility::coded : Mobility::free;
}

void relocate_linked_file(const fs::path& file, std::string_view from, std::string_view to) {
  const auto linked = fs::is_symlink(file) ? std::nullopt : symbols::ElfFile::open(file);
  if (!linked || linked->header().e_type == ET_REL || !occurs_in(linked->image(), from)) return;
  const auto written = fs::last_write_time(file);
  const fs::perms permissions = fs::status(file).permissions();
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  const Descriptor output(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  for (size_t at = 0; (at = offset_of(linked->image(), from, at)) != std::string_view::npos; at += from.size()) {
    if (pwrite(output.get(), to.data(), to.size(), at) < 0) throw system_failure("write " + file.string());
  }
  fs::permissions(file, permissions);
  fs::last_write_time(file, written);
}

}  // namespace whyslow::revisions
