#include "profilers/select/executable.h"

#include <algorithm>

#include "collectors/symbols/elf_file.h"
#include "profilers/agent/ring.h"
#include "profilers/launch/variables.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

bool names_a_sanitizer(const symbols::ElfFile& file) {
  const auto* table = file.find(".dynstr");
  const std::string_view names = table == nullptr ? "" : file.bytes_of(*table);
  return contains(names, "__asan_init") || contains(names, "__tsan_init") || contains(names, "__msan_init");
}

}  // namespace

std::string Program::why_no_agent() const {
  if (is_static) return "the program is linked statically, so no library can be preloaded. Link it dynamically";
  if (has_sanitizer) return "a sanitizer has replaced the program's allocator and locks. Build it without -fsanitize";
  if (has_other_libc) return "whyslow's library needs the 64-bit GNU C library. Build the program against that";
  return {};
}

fs::path find_executable(const std::string& word, const launch::Command& command) {
  const std::string folders = contains(word, "/") ? "." : variable_of(command, "PATH");
  for (const std::string_view folder : split(folders, ":")) {
    fs::path path = command.folder / folder / word;
    if (std::error_code unreadable; fs::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return {};
}

Program inspect_program(const launch::Command& command) {
  std::error_code missing;
  Program program{command.words.empty() ? fs::path()
                                        : fs::canonical(find_executable(command.words[0], command), missing)};
  const auto file = symbols::ElfFile::open(program.path);
  if (!file) return program;
  const auto loaders = file->segments(PT_INTERP);
  program.is_static = loaders.empty() && !program.path.filename().string().starts_with("ld-linux");
  program.has_other_libc =
      !loaders.empty() && (file->header().e_ident[EI_CLASS] != ELFCLASS64 ||
                           contains(symbols::text_at(file->image(), loaders[0].p_offset), "ld-musl"));
  program.is_go = file->find(".go.buildinfo") != nullptr;
  program.has_sanitizer = names_a_sanitizer(*file);
  return program;
}

void preload_agent(launch::Command& command, const std::string& agent, const std::string& ring) {
  prepend_to_variable(command, "LD_PRELOAD", agent);
  command.environment[agent::kRingVariable] = ring;
  // A child built with AddressSanitizer would otherwise refuse to start behind a preloaded library.
  prepend_to_variable(command, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace whyslow::profilers
