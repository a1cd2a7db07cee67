#include "workflows/measure/same_work.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "support/text.h"
#include "support/words.h"

namespace whyslow {
namespace {

// What the loader maps of a program or library, without the build ID and the place of the section table, which change
// with the debug information. Empty for any other file.
std::optional<std::string> loaded_part_of(const fs::path& path) {
  constexpr std::uint64_t kLargestSegment = 1 << 30;
  std::ifstream file(path, std::ios::binary);
  const auto read_at = [&](std::uint64_t offset, void* into, std::uint64_t size) {
    return static_cast<bool>(file.seekg(offset).read(static_cast<char*>(into), size));
  };
  Elf64_Ehdr header{};
  if (!read_at(0, &header, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phnum == 0) {
    return std::nullopt;
  }
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  if (!read_at(header.e_phoff, segments.data(), segments.size() * sizeof(Elf64_Phdr))) return std::nullopt;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ignored{{offsetof(Elf64_Ehdr, e_shoff), sizeof header.e_shoff}};
  for (const Elf64_Phdr& segment : segments) {
    // Notes of properties, which the loader acts on, are aligned to 8.
    if (segment.p_type == PT_NOTE && segment.p_align <= 4) ignored.emplace_back(segment.p_offset, segment.p_filesz);
  }
  std::string loaded(reinterpret_cast<const char*>(segments.data()), segments.size() * sizeof(Elf64_Phdr));
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    std::string bytes(std::min(segment.p_filesz, kLargestSegment), '\0');
    if (segment.p_filesz > kLargestSegment || !read_at(segment.p_offset, bytes.data(), bytes.size()))
      return std::nullopt;
    for (const auto& [offset, size] : ignored) {
      const std::uint64_t start = offset - segment.p_offset;
      if (start < bytes.size()) std::fill_n(bytes.begin() + start, std::min(size, bytes.size() - start), '\0');
    }
    loaded += bytes;
  }
  return loaded;
}

bool have_same_bytes(const fs::path& left, const fs::path& right) {
  std::ifstream files[] = {std::ifstream(left, std::ios::binary), std::ifstream(right, std::ios::binary)};
  std::string blocks[] = {std::string(1 << 16, '\0'), std::string(1 << 16, '\0')};
  while (files[0] && files[1]) {
    for (const int side : {0, 1}) files[side].read(blocks[side].data(), blocks[side].size());
    if (files[0].gcount() != files[1].gcount() || blocks[0] != blocks[1]) return false;
  }
  return files[0].eof() && files[1].eof();
}

std::map<fs::path, fs::file_type> listing_of(const fs::path& folder) {
  std::map<fs::path, fs::file_type> listing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    listing[entry.path().filename()] = entry.symlink_status().type();
  return listing;
}

// Programs hold these names for their messages, as with __FILE__.
bool is_compiled_source(const fs::path& file) {
  return is_one_of(file.extension().native(),
                   ".c .h .cc .hh .cpp .hpp .cxx .hxx .inl .ipp .rs .go .zig .f90 .adb .ads .pas .java .kt .scala");
}

// What one run leaves there can send the next another way.
bool carries_state(const launch::Footprint::Use& use) {
  return use.written && !use.created && (use.opens > 0 || use.inspected);
}

}  // namespace

SameWork::SameWork(const fs::path& base_root, const fs::path& head_root)
    : roots_{fs::weakly_canonical(base_root), fs::weakly_canonical(head_root)} {}

bool SameWork::holds(const launch::Footprint& base, const launch::Footprint& head) {
  try {
    const auto of_base = shared_files(base, 0);
    return of_base && of_base == shared_files(head, 1);
  } catch (const fs::filesystem_error&) {
    return false;
  }
}

// The files outside the copy that the run depends on. Empty where anything inside differs.
std::optional<std::set<fs::path>> SameWork::shared_files(const launch::Footprint& footprint, std::size_t side) {
  if (!footprint.is_complete) return std::nullopt;
  const fs::path& root = roots_[side];
  for (const fs::path& named : footprint.paths_as_named) {
    if (is_inside(named, root) && !resolves_alike(named.native().substr(root.native().size() + 1))) return std::nullopt;
  }
  std::set<fs::path> shared;
  for (const auto& [path, use] : footprint.files) {
    // Every JVM lists the others there, and adds itself.
    if (use.created || path.native().starts_with("/tmp/hsperfdata_")) continue;
    if (carries_state(use) || is_inside(path, roots_[1 - side])) return std::nullopt;
    if (path == root || is_inside(path, root)) {
      if (!is_same_use(path.lexically_relative(root), use)) return std::nullopt;
    } else if (!is_inside(root, path) && fs::exists(path)) {  // Tools look for files in all the folders above.
      shared.insert(path);
    }
  }
  return shared;
}

bool SameWork::resolves_alike(const fs::path& relative) const {
  const auto resolved = [&](const fs::path& root) {
    const std::string path = fs::weakly_canonical(root.native() + "/" + relative.native());
    return path.starts_with(root.native()) ? "copy" + path.substr(root.native().size()) : path;
  };
  return resolved(roots_[0]) == resolved(roots_[1]);
}

bool SameWork::is_same_use(const fs::path& relative, const launch::Footprint::Use& use) {
  const bool is_code = use.executed || use.loads > 0;
  const bool is_read = use.opens > use.loads;
  if (fs::is_directory(roots_[1] / relative)) return is_same(relative, is_read ? Depth::content : Depth::presence);
  if (!is_code && !is_read && !use.inspected) return is_same(relative, Depth::presence);
  const Depth depth = is_read || !is_code ? Depth::content : Depth::loaded_part;
  return is_same(relative, depth) && names_no_changed_file(relative, depth);
}

bool SameWork::is_same(const fs::path& relative, Depth depth) {
  std::error_code missing;
  const auto [known, is_new] =
      compared_.try_emplace({relative, depth, fs::last_write_time(roots_[0] / relative, missing),
                             fs::last_write_time(roots_[1] / relative, missing)});
  if (is_new) known->second = compare(relative, depth);
  return known->second;
}

bool SameWork::compare(const fs::path& relative, Depth depth) const {
  const fs::path base = roots_[0] / relative, head = roots_[1] / relative;
  const fs::file_status status = fs::status(head);
  if (fs::status(base).type() != status.type() || fs::status(base).permissions() != status.permissions()) return false;
  if (depth == Depth::presence || !fs::exists(status)) return true;
  if (fs::is_directory(status)) return listing_of(base) == listing_of(head);
  if (!fs::is_regular_file(status)) return false;
  if (have_same_bytes(base, head)) return true;
  const auto content_of = [&](const fs::path& file) {
    auto loaded = depth == Depth::loaded_part ? loaded_part_of(file) : std::nullopt;
    return loaded ? std::move(loaded) : try_read_file(file);
  };
  // Builds write the path of their copy into programs and scripts.
  const std::optional<std::string> of_base = content_of(base);
  return of_base && replace_all(*of_base, roots_[0].native(), roots_[1].native()) == content_of(head);
}

// A program may open a file in some runs only. So whatever its text names must be the same too.
bool SameWork::names_no_changed_file(const fs::path& relative, Depth depth) {
  constexpr std::uintmax_t kLongestScript = 1 << 20;
  const fs::path file = roots_[1] / relative;
  if (!fs::is_regular_file(file)) return true;
  if (!files_by_name_) {
    files_by_name_.emplace();
    for (const fs::path& root : roots_) {
      for (auto entry = fs::recursive_directory_iterator(root); entry != fs::end(entry); ++entry) {
        if (entry->path().filename() == ".git") {
          entry.disable_recursion_pending();
        } else if (!entry->is_directory() && !is_compiled_source(entry->path())) {
          files_by_name_->emplace(entry->path().filename(), entry->path().lexically_relative(root));
        }
      }
    }
  }
  const auto [named, is_new] = files_named_in_.try_emplace(relative);
  if (is_new) {
    std::optional<std::string> text = depth == Depth::loaded_part ? loaded_part_of(file) : std::nullopt;
    if (!text) text = fs::file_size(file) <= kLongestScript ? try_read_file(file).value_or("") : "";
    const auto is_of_name = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
    };
    for (auto start = text->cbegin(); (start = std::find_if(start, text->cend(), is_of_name)) != text->cend();) {
      const auto end = std::find_if_not(start, text->cend(), is_of_name);
      const auto [first, last] = files_by_name_->equal_range(std::string_view(start, end));
      for (auto same_name = first; same_name != last; ++same_name) named->second.insert(same_name->second);
      start = end;
    }
  }
  return std::ranges::all_of(named->second, [&](const fs::path& other) { return is_same(other, Depth::loaded_part); });
}

}  // namespace whyslow
