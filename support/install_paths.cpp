#include "support/install_paths.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <map>

#include "support/environment.h"
#include "support/failure.h"

namespace whyslow {

std::optional<fs::path> cache_folder() {
  const fs::path cache = environment_value("XDG_CACHE_HOME");
  const fs::path home = environment_value("HOME");
  // An empty or relative one would put the cache in the user's checkout.
  const fs::path folder = (cache.is_absolute() ? cache : home / ".cache") / "whyslow";
  if (folder.is_relative()) return std::nullopt;
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0700);
  if (access(folder.c_str(), W_OK | X_OK) != 0) return std::nullopt;
  return folder;
}

fs::path private_file(std::string_view name) {
  const fs::path program_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& root : {program_folder, program_folder.parent_path()}) {
    if (fs::path file = root / "lib/whyslow" / name; fs::exists(file)) return file;
  }
  throw Failure(fmt::format("cannot find lib/whyslow/{} beside or above {}. Install whyslow again.", name,
                            program_folder.string()));
}

std::string preloadable_file(std::string_view name) {
  std::string path = private_file(name);
  if (path.find_first_of(" :") == std::string::npos) return path;
  static std::map<std::string, Descriptor> kept_open;
  const Descriptor& file =
      kept_open.try_emplace(path, Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))).first->second;
  return fmt::format("/proc/{}/fd/{}", getpid(), file.get());
}

}  // namespace whyslow
