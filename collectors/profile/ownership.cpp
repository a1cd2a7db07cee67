#include "collectors/profile/ownership.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "collectors/profile/capture.h"
#include "collectors/profile/languages.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow {
namespace {

// Container images build their programs in /usr/src, where distributions keep only these.
bool is_system_path(std::string_view path) {
  if (starts_with_any(path, {"/usr/src/", "/usr/local/src/"}))
    return starts_with_any(path, {"/usr/src/debug/", "/usr/src/rustc"});
  return starts_with_any(path, {"/usr/", "/lib/", "/lib64/", "/bin/"}) || contains(path, "/include/c++/");
}

bool is_platform_module(std::string_view module) {
  const std::string_view name = module.substr(module.rfind('/') + 1);
  return contains(module, "/lib/whyslow/") ||
         starts_with_any(name, {"[", "libc.so", "libc-", "libm.so", "libm-", "libpthread", "libstdc++", "libc++",
                                "libgcc_s", "libgomp", "libomp", "ld-linux", "ld-musl", "libjvm", "libwhyslow"});
}

bool is_jvm_platform_method(std::string_view name) {
  return starts_with_any(name, {"java.", "java/", "javax.", "jdk.", "jdk/", "sun.", "sun/", "com.sun.", "kotlin.",
                                "scala.", "org.openjdk.jmh."}) ||
         contains(name, ".jmh_generated.") || contains(name, "$$Lambda");
}

// Where a frame has no source file, as in folded stacks, only its name can tell.
bool has_platform_name(std::string_view name) {
  static const absl::flat_hash_set<std::string_view> kCommonCalls{
      "start_thread", "clone",    "clone3",  "read",   "write",   "fread",    "fwrite", "fflush",  "printf",
      "fprintf",      "snprintf", "strlen",  "strcmp", "memcmp",  "memcpy",   "memset", "memmove", "qsort",
      "nanosleep",    "usleep",   "mmap",    "munmap", "syscall", "open",     "close",  "poll",    "fsync",
      "malloc",       "calloc",   "realloc", "free",   "(root)",  "(program)"};
  return starts_with_any(name, {"__", "_start", "_IO_", "_dl_", "_int_", "std::", "pthread_", "operator new",
                                "operator delete", "core::", "alloc::", "runtime."}) ||
         kCommonCalls.contains(name);
}

// Whether the rest of the profile shows that a frame which looks like the user's was linked in from elsewhere.
bool is_linked_in(std::string_view file, std::string_view module, bool module_has_sources) {
  if (file.empty()) return module_has_sources;
  // `go test` and `go run` put their programs outside the repository.
  return file.starts_with('/') && !module.empty() && (!module.starts_with('/') || file.ends_with(".go"));
}

}  // namespace

Owner owner_of(std::string_view function, std::string_view file, std::string_view module) {
  if (function == kKernelFrame || module.starts_with("[kernel") || function.ends_with("_[k]")) return Owner::kernel;
  if (function.empty() || function.starts_with('['))
    return function.ends_with(']') && !contains(function, ".so") ? Owner::marker : Owner::platform;
  if (is_platform_module(module) || is_jvm_platform_method(function) || languages::is_runtime(file, module))
    return Owner::platform;
  if (file.empty() ? has_platform_name(function) : is_system_path(file) || file.starts_with('<'))
    return Owner::platform;
  const bool is_installed =
      is_system_path(module) || languages::is_dependency(file) || languages::is_dependency(module);
  return is_installed ? Owner::installed : Owner::user;
}

std::vector<bool> user_frames(const Profile& profile) {
  absl::flat_hash_set<StringId> modules_with_sources;
  for (std::size_t id = 0; id < profile.frame_count(); ++id) {
    const Frame& frame = profile.frame(FrameId(id));
    if (frame.file != StringId::empty) modules_with_sources.insert(frame.module);
  }
  enum class Nearness { none, installed, linked_in, own };
  std::vector<Nearness> of_frame;
  Nearness nearest = Nearness::installed;
  for (std::size_t id = 0; id < profile.frame_count(); ++id) {
    const Frame& frame = profile.frame(FrameId(id));
    const std::string_view file = profile.text(frame.file), module = profile.text(frame.module);
    const Owner owner = owner_of(profile.text(frame.function), file, module);
    Nearness nearness = owner == Owner::installed ? Nearness::installed : Nearness::none;
    if (owner == Owner::user)
      nearness =
          is_linked_in(file, module, modules_with_sources.contains(frame.module)) ? Nearness::linked_in : Nearness::own;
    nearest = std::max(nearest, of_frame.emplace_back(nearness));
  }
  std::vector<bool> is_user;
  is_user.reserve(of_frame.size());
  for (const Nearness nearness : of_frame) is_user.push_back(nearness == nearest);
  return is_user;
}

}  // namespace whyslow
