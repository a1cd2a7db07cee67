#include "profilers/recording/modules.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>

#include "support/text.h"

namespace whyslow::profilers {
namespace {

using unwind::Module;

// By path and file identity, for the life of whyslow.
absl::flat_hash_map<std::string, std::shared_ptr<Module>>& opened_files() {
  static auto& files = *new absl::flat_hash_map<std::string, std::shared_ptr<Module>>;
  return files;
}

}  // namespace

std::string perf_map_path(pid_t pid) { return fmt::format("/tmp/perf-{}.map", pid); }

std::string read_live_maps(pid_t pid, pid_t tid) {
  const std::string maps = try_read_file(fmt::format("/proc/{}/maps", pid)).value_or("");
  return maps.empty() ? try_read_file(fmt::format("/proc/{}/task/{}/maps", pid, tid)).value_or("") : maps;
}

Modules::Modules() {
  constexpr size_t kMostKept = 100;  // Each holds descriptors, and a bisection sees many builds.
  if (opened_files().size() > kMostKept) opened_files().clear();
}

std::shared_ptr<Module> Modules::open_if(const std::string& file, const std::string& name, std::uint64_t inode) {
  struct stat found {};
  // Devices are not compared: overlay and btrfs file systems report different ones here and in the mappings. An overlay
  // can also put its layer's number in the inode's high bits, which older kernels leave out of the mappings.
  if (stat(file.c_str(), &found) != 0 || !S_ISREG(found.st_mode)) return nullptr;
  if (inode != 0 && static_cast<std::uint32_t>(found.st_ino) != static_cast<std::uint32_t>(inode)) return nullptr;
  auto& module = opened_files()[fmt::format("{} {} {} {}.{} {}", found.st_dev, found.st_ino, found.st_size,
                                            found.st_mtim.tv_sec, found.st_mtim.tv_nsec, name)];
  if (!module) module = std::make_shared<Module>(name, Descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC)));
  used_.insert(module);
  return module;
}

std::shared_ptr<Module> Modules::open(const std::string& path) { return open_if(path, fs::canonical(path), 0); }

std::shared_ptr<Module> Modules::module_for(pid_t pid, const CodeMapping& mapping) {
  constexpr std::string_view kDeleted = " (deleted)";
  if (mapping.path == "[vdso]") return Module::vdso();
  std::string path(mapping.path);
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  const bool is_file =
      mapping.inode != 0 && path.starts_with('/') && !path.starts_with("/memfd:") && path != "/dev/zero";
  if (is_file) {
    if (auto module = open_if(path, path, mapping.inode)) return module;
    // In a container, replaced or deleted. The process still has it; only root may open the last of these links.
    for (const std::string& link : {fmt::format("/proc/{}/root{}", pid, path), fmt::format("/proc/{}/exe", pid),
                                    fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, mapping.start, mapping.end)}) {
      if (auto module = open_if(link, path, mapping.inode)) return module;
    }
  } else {
    path = perf_map_path(pid);
  }
  auto& module = without_file_[path];
  if (!module) module = is_file ? std::make_shared<Module>(path, Descriptor()) : Module::generated(path);
  return module;
}

void Modules::add(unwind::AddressSpace& space, pid_t pid, const CodeMapping& mapping) {
  space.map(mapping.start, mapping.end, mapping.file_offset, module_for(pid, mapping));
}

void Modules::add_all(unwind::AddressSpace& space, pid_t pid, std::string_view maps) {
  for (const std::string_view text : split(maps, "\n")) {
    const std::string line(text);
    CodeMapping mapping;
    char permissions[5]{};
    int path_start = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &mapping.start,
                    &mapping.end, permissions, &mapping.file_offset, &mapping.inode, &path_start) < 5 ||
        permissions[2] != 'x') {
      continue;
    }
    mapping.path = text.substr(path_start);
    // A file that was replaced since it was first seen keeps the module that was opened then.
    const unwind::Module* known = space.find_code(mapping.start).module;
    if (known == nullptr || mapping.path != known->path() + " (deleted)") add(space, pid, mapping);
  }
}

std::set<fs::path> Modules::files() const {
  std::set<fs::path> paths;
  for (const auto& module : used_) paths.insert(module->path());
  return paths;
}

}  // namespace whyslow::profilers
