#include "collectors/formats/binaries.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "collectors/symbols/elf_file.h"
#include "collectors/unwind/address_book.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

using symbols::ElfFile;

// The path comes from the profile, and opening a pipe or a device could block.
std::optional<ElfFile> open_binary(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) ? ElfFile::open(path) : std::nullopt;
}

bool has_code_like(const ElfFile& file, const MappedCode& code) {
  GElf_Phdr segment{};
  for (int number = 0; gelf_getphdr(file.handle(), number, &segment) != nullptr; ++number) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    for (const std::uint64_t page : {4 << 10, 16 << 10, 64 << 10}) {
      const std::uint64_t first = segment.p_offset / page * page;
      const std::uint64_t last = (segment.p_offset + segment.p_memsz + page - 1) / page * page;
      if (code.file_offset == first && code.end - code.start == last - first) return true;
    }
  }
  return false;
}

// Why the file cannot be the one that was mapped; empty when it can. Only a build id overrules the user's choice.
std::string_view mismatch(const ElfFile& file, const MappedCode& code, bool is_given,
                          std::optional<std::time_t> recorded) {
  constexpr std::string_view kOtherBuild = "not the build that was profiled";
  if (!code.build_id.empty()) {
    const std::string own = file.build_id();
    return !own.empty() && code.build_id.starts_with(own) ? "" : kOtherBuild;  // perf pads a short id with zeros.
  }
  if (is_given) return {};
  if (!has_code_like(file, code)) return kOtherBuild;
  struct stat status {};
  fstat(file.descriptor(), &status);
  return recorded && status.st_mtime > *recorded ? "newer than the profile" : "";
}

// Where `perf record` keeps a copy of each binary that it sampled.
fs::path in_perf_cache(const std::string& build_id) {
  const char* home = std::getenv("HOME");
  if (home == nullptr || build_id.size() < 3) return {};
  return fs::path(home) / ".debug/.build-id" / build_id.substr(0, 2) / build_id.substr(2) / "elf";
}

std::string unnamed(const unwind::Location& place) {
  if (place.module == nullptr) return fmt::format("[{:#x}]", place.address);
  const std::string file = fs::path(place.module->path()).filename();
  return fmt::format("[{}+{:#x}]", trim(file, "[]"), place.address);
}

}  // namespace

std::string hexadecimal(std::string_view bytes) { return boost::algorithm::hex_lower(std::string(bytes)); }

bool is_library_name(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('[') || name.ends_with(".so") || contains(name, ".so.");
}

Binaries::Binaries(Reading& reading) : reading_(reading) {
  for (const fs::path& given : reading.options.binaries) {
    if (!fs::is_directory(given) && !open_binary(given)) {
      throw Failure(printable(fmt::format("--binary {} is not a readable program, library or folder", given.string())));
    }
  }
}

// A given file stands for the mapped one of the same name or build id. Failing that, a program stands for the first
// program in the profile.
std::vector<fs::path> Binaries::given_for(const MappedCode& code) {
  const fs::path mapped = code.path;
  const bool is_first_program = !is_library_name(code.path) && !std::exchange(seen_program_, true);
  std::vector<fs::path> paths;
  for (const fs::path& given : reading_.options.binaries) {
    if (fs::is_directory(given)) {
      paths.insert(paths.begin(), {given / mapped.relative_path(), given / mapped.filename()});
    } else if (given.filename() == mapped.filename()) {
      paths.insert(paths.begin(), given);
    } else if (!code.build_id.empty() || (is_first_program && !is_library_name(given.native()))) {
      paths.push_back(given);
    }
  }
  return paths;
}

std::shared_ptr<unwind::Module> Binaries::module_for(const MappedCode& code) {
  std::shared_ptr<unwind::Module>& module = modules_[{code.path, code.build_id}];
  if (module) return module;
  std::vector<fs::path> paths = given_for(code);
  const std::size_t given = paths.size();
  paths.insert(paths.end(), {code.path, in_perf_cache(code.build_id)});
  std::string_view why = "not found";
  for (std::size_t at = 0; at < paths.size(); ++at) {
    const auto file = open_binary(paths[at]);
    if (!file) continue;
    why = mismatch(*file, code, at < given, reading_.input.modified());
    if (!why.empty()) continue;
    Descriptor own(fcntl(file->descriptor(), F_DUPFD_CLOEXEC, 0));
    return module = std::make_shared<unwind::Module>(at < given ? paths[at].string() : code.path, std::move(own));
  }
  module = std::make_shared<unwind::Module>(code.path, Descriptor());
  if (!code.path.starts_with('[')) why_missing_[module.get()] = why;
  return module;
}

void Binaries::note_missing(std::span<const unwind::Module* const> used) {
  constexpr std::size_t kMostShown = 3;
  std::vector<std::string> missing;
  for (const unwind::Module* module : used) {
    const auto why = why_missing_.find(module);
    if (why != why_missing_.end()) missing.push_back(fmt::format("{} ({})", module->path(), why->second));
  }
  if (missing.empty()) return;
  std::string list = missing.front();
  for (std::size_t at = 1; at < std::min(missing.size(), kMostShown); ++at) list += ", " + missing[at];
  if (missing.size() > kMostShown) list += fmt::format(" and {} more", missing.size() - kMostShown);
  reading_.notes.push_back(fmt::format("no function names for {}. Give the files with --binary.", list));
}

std::vector<std::vector<FrameId>> name_addresses(Reading& reading, std::span<const MappedCode> mappings,
                                                 std::span<const std::uint64_t> addresses) {
  Binaries binaries(reading);
  unwind::AddressSpace space;
  std::map<std::uint64_t, std::pair<const MappedCode*, std::shared_ptr<unwind::Module>>> by_start;
  for (const MappedCode& code : mappings) by_start[code.start] = {&code, binaries.module_for(code)};
  // In this order each mapping is appended, and none moves.
  for (const auto& [start, mapped] : by_start)
    space.map(start, mapped.first->end, mapped.first->file_offset, mapped.second);
  // With no memory map, only a program that is not position-independent can be named.
  const auto only_program = mappings.empty() ? binaries.module_for({}) : nullptr;

  std::vector<unwind::Location> places;
  std::vector<const unwind::Module*> used;
  std::map<unwind::Module*, std::vector<std::size_t>> by_module;
  for (const std::uint64_t address : addresses) {
    unwind::Location place = space.find_code(address);
    if (place.module == nullptr) {
      place = {only_program && only_program->holds(address) ? only_program.get() : nullptr, address};
    }
    if (place.module != nullptr && !by_module.contains(place.module)) used.push_back(place.module);
    if (place.module != nullptr) by_module[place.module].push_back(places.size());
    places.push_back(place);
  }
  binaries.note_missing(used);

  std::vector<symbols::InlineChain> chains(places.size());
  for (const auto& [module, numbers] : by_module) {
    std::vector<std::uint64_t> own;
    own.reserve(numbers.size());
    for (const std::size_t number : numbers) own.push_back(places[number].address);
    std::vector<symbols::InlineChain> resolved = module->resolve(own);
    if (std::string note = module->shortfall(); !note.empty()) reading.notes.push_back(std::move(note));
    for (std::size_t at = 0; at < numbers.size(); ++at) chains[numbers[at]] = std::move(resolved[at]);
  }

  std::vector<std::vector<FrameId>> frames;
  frames.reserve(places.size());
  for (std::size_t at = 0; at < places.size(); ++at) {
    if (chains[at].empty()) chains[at] = {{.function = unnamed(places[at])}};
    frames.push_back(unwind::frames_for(reading.profile, places[at].module, chains[at]));
  }
  return frames;
}

}  // namespace whyslow::formats
