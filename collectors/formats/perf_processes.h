#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "collectors/formats/binaries.h"
#include "collectors/formats/perf_file.h"
#include "collectors/unwind/address_space.h"

namespace whyslow::formats::perf {

// The recorded machine at one moment: its threads' names, and what each process and the kernel have mapped.
class Processes {
 public:
  Processes(Reading& reading, const File& file) : file_(file), binaries_(reading) {}

  // Takes MMAP, MMAP2, COMM and FORK records, in the order of their times.
  void apply(const Record& record);

  const unwind::AddressSpace& space_of(std::uint32_t pid) { return *writable_space(pid, false); }
  std::string thread_name(std::uint32_t tid) const;
  // Has no module unless the recorded kernel is the running one, whose names can be read.
  unwind::Location in_kernel(std::uint64_t address) const;
  Binaries& binaries() { return binaries_; }

 private:
  std::shared_ptr<unwind::AddressSpace>& writable_space(std::uint32_t pid, bool will_write = true);
  void map(const Record& record);
  void map_kernel(const MappedCode& code);
  std::shared_ptr<unwind::Module> module_for(const MappedCode& code, std::uint32_t pid);

  const File& file_;
  Binaries binaries_;
  absl::flat_hash_map<std::uint32_t, std::shared_ptr<unwind::AddressSpace>> spaces_;  // Shared until one changes.
  absl::flat_hash_map<std::uint32_t, std::string> thread_names_;
  std::map<std::uint32_t, std::shared_ptr<unwind::Module>> generated_;
  std::shared_ptr<unwind::Module> vdso_;
  std::shared_ptr<unwind::Module> kernel_;
  MappedCode kernel_text_;
  std::uint64_t kernel_shift_ = 0;  // Each boot puts the kernel at another address.
};

}  // namespace whyslow::formats::perf
