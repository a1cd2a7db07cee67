#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/types.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "collectors/unwind/address_space.h"
#include "support/files.h"

namespace whyslow::profilers {

struct CodeMapping {
  std::uint64_t start = 0, end = 0, file_offset = 0, inode = 0;
  std::string_view path;  // As the kernel prints it.
};

// Opens the code that the processes of one run map. A file is opened as soon as it is seen, because it may be replaced
// later, and its parsed rules serve later runs too.
class Modules {
 public:
  Modules();

  void add(unwind::AddressSpace& space, pid_t pid, const CodeMapping& mapping);
  // From the text of /proc/PID/maps.
  void add_all(unwind::AddressSpace& space, pid_t pid, std::string_view maps);
  std::shared_ptr<unwind::Module> open(const std::string& path);

  std::set<fs::path> files() const;

 private:
  std::shared_ptr<unwind::Module> module_for(pid_t pid, const CodeMapping& mapping);
  std::shared_ptr<unwind::Module> open_if(const std::string& file, const std::string& name, std::uint64_t inode);

  // They must outlive the profiles that hold their addresses.
  std::set<std::shared_ptr<unwind::Module>> used_;
  absl::flat_hash_map<std::string, std::shared_ptr<unwind::Module>> without_file_;
};

// The text of /proc/PID/maps, also where the main thread has ended and only `tid` still shows it.
std::string read_live_maps(pid_t pid, pid_t tid);
std::string perf_map_path(pid_t pid);

}  // namespace whyslow::profilers
