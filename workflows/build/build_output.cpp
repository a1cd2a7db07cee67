#include "workflows/build/build_output.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "support/descriptor.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::revisions {
namespace {

bool is_listed(const fs::path& name, std::string_view list) { return is_one_of(name.native(), list); }

std::string first_bytes(const fs::path& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  std::string bytes(256, '\0');
  bytes.resize(std::max<ssize_t>(0, read(opened.get(), bytes.data(), bytes.size())));
  return bytes;
}

bool holds_any(const fs::path& folder, std::initializer_list<const char*> names) {
  std::error_code unreadable;
  return std::ranges::any_of(names, [&](const char* name) { return fs::exists(folder / name, unreadable); });
}

// Such files name the user's tree by its absolute path.
bool is_made_by_configuring(const fs::path& name) {
  return is_listed(name,
                   " Makefile build.ninja rules.ninja CMakeCache.txt cmake_install.cmake CTestTestfile.cmake "
                   "compile_commands.json config.status config.log libtool ");
}

}  // namespace

bool is_compiled(const fs::path& file) {
  if (is_listed(file.extension(), " .o .lo .la .gch .pch .dwo .gcno .class .jar .pyc .rlib ")) return true;
  const std::string start = first_bytes(file);
  const bool lists_dependencies = file.extension() == ".d" && contains(start, ".o:");
  return lists_dependencies || start.starts_with("\177ELF") || start.starts_with("!<arch>\n") ||
         start.starts_with("!<thin>\n");
}

bool is_build_output(const fs::path& root, const fs::path& relative) {
  // Tools leave these beside the sources. On one side only, a lock file would count as an edit.
  const std::string name = relative.filename();
  if (is_listed(name, " Cargo.lock MODULE.bazel.lock ")) return true;
  if (name.starts_with("bazel-") && fs::is_symlink(root / relative)) return true;
  bool configured = false;
  fs::path place = root;
  for (const fs::path& part : relative) {
    if (holds_any(place, {"CMakeCache.txt", "config.status", "meson-private", "maven-status", ".rustc_info.json"})) {
      const bool beside_sources = place == root || holds_any(place, {"CMakeLists.txt", "configure"});
      if (!beside_sources) return true;
      configured = true;
    }
    if (is_listed(part, " CMakeFiles .deps .libs .ninja_log .ninja_deps .gradle __pycache__ ")) return true;
    place /= part;
  }
  return (configured && is_made_by_configuring(name)) || is_compiled(place);
}

}  // namespace whyslow::revisions
