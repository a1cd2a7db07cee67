#include "collectors/formats/perf_processes.h"

#include <fmt/core.h>

#include <fstream>

#include "collectors/formats/address_stacks.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::formats::perf {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";

// Where the running kernel has the symbol; 0 without the right to know.
std::uint64_t running_kernel_address(std::string_view symbol) {
  std::ifstream symbols("/proc/kallsyms");
  for (std::string line; std::getline(symbols, line);) {
    const auto words = split(line);
    if (words.size() == 3 && words[2] == symbol) return parse_address(words[0]).value_or(0);
  }
  return 0;
}

bool is_generated_code(std::string_view path) {
  return path.starts_with("//anon") || path.starts_with("/anon_hugepage") || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("[anon") || path == "[heap]" || path.empty();
}

}  // namespace

std::shared_ptr<unwind::AddressSpace>& Processes::writable_space(std::uint32_t pid, bool will_write) {
  std::shared_ptr<unwind::AddressSpace>& space = spaces_[pid];
  if (!space) space = std::make_shared<unwind::AddressSpace>();
  if (will_write && space.use_count() > 1) space = std::make_shared<unwind::AddressSpace>(*space);
  return space;
}

std::string Processes::thread_name(std::uint32_t tid) const {
  const auto found = thread_names_.find(tid);
  if (found != thread_names_.end()) return found->second;
  return tid == 0 ? "swapper" : fmt::format(":{}", static_cast<std::int32_t>(tid));
}

void Processes::apply(const Record& record) {
  Fields fields(record.body);
  if (record.header.type == PERF_RECORD_COMM) {
    const auto [pid, tid] = fields.next<std::array<std::uint32_t, 2>>();
    thread_names_[tid] = fields.text();
    if ((record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) spaces_.erase(pid);
  } else if (record.header.type == PERF_RECORD_FORK) {
    const auto [pid, parent_pid, tid, parent_tid] = fields.next<std::array<std::uint32_t, 4>>();
    if (thread_names_.contains(parent_tid)) thread_names_.insert_or_assign(tid, thread_name(parent_tid));
    if (pid != parent_pid) spaces_.insert_or_assign(pid, std::shared_ptr(writable_space(parent_pid, false)));
  } else {
    map(record);
  }
}

void Processes::map(const Record& record) {
  constexpr std::uint16_t kHasBuildId = 1 << 14;
  if ((record.header.misc & PERF_RECORD_MISC_MMAP_DATA) != 0) return;
  Fields fields(record.body);
  const std::uint32_t pid = fields.next<std::array<std::uint32_t, 2>>()[0];
  const auto [start, size, file_offset] = fields.next<std::array<std::uint64_t, 3>>();
  MappedCode code{start, start + size, file_offset};
  if (record.header.type == PERF_RECORD_MMAP2) {
    const std::string_view identity = fields.take(24);
    if ((record.header.misc & kHasBuildId) != 0)
      code.build_id = hexadecimal(identity.substr(4, static_cast<unsigned char>(identity[0])));
    fields.take(8);  // Protection and flags.
  }
  code.path = fields.text();
  if (code.path.starts_with(kKernelName)) return map_kernel(code);
  if ((record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) return;
  if (code.build_id.empty()) code.build_id = file_.build_id_of(code.path);
  writable_space(pid)->map(code.start, code.end, code.file_offset, module_for(code, pid));
}

// The record is named after a symbol, as "[kernel.kallsyms]_text", and its offset is that symbol's address.
void Processes::map_kernel(const MappedCode& code) {
  if (!kernel_text_.path.empty()) return;
  kernel_text_ = code;
  const std::string build_id = code.build_id.empty() ? file_.build_id_of(kKernelName) : code.build_id;
  const std::uint64_t now = running_kernel_address(std::string_view(code.path).substr(kKernelName.size()));
  const bool is_running = build_id.empty()
                              ? now == code.file_offset
                              : contains(hexadecimal(try_read_file("/sys/kernel/notes").value_or("")), build_id);
  if (!is_running) return;
  vdso_ = unwind::Module::vdso();
  if (now == 0 || code.file_offset == 0) return;
  kernel_ = unwind::Module::kernel();
  kernel_shift_ = now - code.file_offset;
}

unwind::Location Processes::in_kernel(std::uint64_t address) const {
  const bool in_text = address >= kernel_text_.start && address < kernel_text_.end;
  if (kernel_shift_ != 0 && !in_text) return {};  // A module, which has moved by another distance.
  return {kernel_.get(), address + kernel_shift_};
}

std::shared_ptr<unwind::Module> Processes::module_for(const MappedCode& code, std::uint32_t pid) {
  if (code.path == "[vdso]" && vdso_) return vdso_;
  if (!is_generated_code(code.path)) return binaries_.module_for(code);
  std::shared_ptr<unwind::Module>& module = generated_[pid];
  if (!module) module = unwind::Module::generated(fmt::format("/tmp/perf-{}.map", pid));
  return module;
}

}  // namespace whyslow::formats::perf
