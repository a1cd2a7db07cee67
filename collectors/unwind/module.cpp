#include "collectors/unwind/module.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <algorithm>

#include "collectors/profile/capture.h"
#include "collectors/unwind/image.h"
#include "support/files.h"

namespace whyslow::unwind {
namespace {

// None of a large file.
Descriptor private_copy(const Descriptor& file) {
  constexpr off_t kLargestCopy = 8 << 20;
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || status.st_size > kLargestCopy) return Descriptor();
  Descriptor copy(memfd_create("module", MFD_CLOEXEC));
  off_t offset = 0;
  return sendfile(copy.get(), file.get(), &offset, status.st_size) == status.st_size ? std::move(copy) : Descriptor();
}

}  // namespace

// Where a file that was too large to copy is overwritten, its code stays unnamed instead of getting wrong names.
bool Module::image_is_intact() {
  if (image_ && image_->was_overwritten()) image_.reset();
  return image_ != nullptr;
}

Module::Module(std::string path, Descriptor file) : path_(std::move(path)) {
  // A script may overwrite a program in place between two of its runs. Packages replace their files instead.
  if (file && !path_.starts_with("/usr/")) {
    Descriptor copy = private_copy(file);
    may_be_overwritten_ = !copy;
    if (copy) file = std::move(copy);
  }
  if (auto elf = symbols::ElfFile::open(std::move(file))) image_ = std::make_unique<Image>(std::move(*elf), path_);
}

Module::~Module() = default;

std::shared_ptr<Module> Module::kernel() {
  static const auto module = std::make_shared<Module>(std::string(kKernelFrame), Descriptor());
  module->kind_ = Kind::kernel;
  return module;
}

std::shared_ptr<Module> Module::vdso() {
  static const auto module = [] {
    Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
    if (copy && header != nullptr) {
      const size_t size = header->e_shoff + header->e_shnum * header->e_shentsize;
      write_all(copy.get(), {reinterpret_cast<const char*>(header), size}, "a copy of the vdso");
    }
    return std::make_shared<Module>("[vdso]", std::move(copy));
  }();
  return module;
}

std::shared_ptr<Module> Module::generated(std::string perf_map_path) {
  auto module = std::make_shared<Module>(std::move(perf_map_path), Descriptor());
  module->kind_ = Kind::generated;
  return module;
}

std::uint64_t Module::bias_of_mapping(std::uint64_t start, std::uint64_t file_offset,
                                      std::optional<std::uint64_t> earlier) const {
  if (kind_ != Kind::file) return 0;
  // A page of the file can hold the end of one segment and the start of others. Only code segments are considered.
  std::optional<std::uint64_t> first;
  for (const GElf_Phdr& segment : image_ ? std::span(image_->loaded()) : std::span<const GElf_Phdr>()) {
    if ((segment.p_flags & PF_X) == 0 || file_offset >= segment.p_offset + segment.p_filesz) continue;
    const std::uint64_t bias = start - file_offset + segment.p_offset - segment.p_vaddr;
    if (bias == earlier) return bias;
    if (!first) first = bias;
  }
  return first.value_or(start - file_offset);
}

bool Module::holds(std::uint64_t address) const {
  return image_ && std::ranges::any_of(image_->loaded(), [&](const GElf_Phdr& segment) {
           return address - segment.p_vaddr < segment.p_memsz;
         });
}

const Rule& Module::rule_at(std::uint64_t address) {
  static const Rule without_image = Rule::by_frame_pointer();
  if (!image_) return without_image;
  if (const auto known = rules_.find(address); known != rules_.end()) return known->second;
  if (!image_is_intact()) return without_image;
  return rules_.emplace(address, image_->parse_rule(address)).first->second;
}

std::optional<std::uint64_t> Module::start_of_function_at(std::uint64_t address) const {
  return image_ ? image_->start_of_function_at(address) : std::nullopt;
}

CallSite Module::call_before(std::uint64_t return_address) const {
  if (!image_) return {CallSite::Kind::indirect};
  const auto code = image_->read<BytesBeforeReturn>(return_address - sizeof(BytesBeforeReturn));
  return code ? decode_call(*code) : CallSite{};
}

bool Module::pauses_at(std::uint64_t address) {
  // A sample mostly names the instruction after the slow one.
  const auto is_pause = [&](std::uint64_t start) {
    const auto code = image_->read<Pause>(start);
    return code && std::ranges::count(kPauses, *code) > 0;
  };
  const auto [known, is_new] = pauses_.try_emplace(address);
  if (is_new) known->second = image_is_intact() && (is_pause(address) || is_pause(address - sizeof(Pause)));
  return known->second;
}

symbols::Symbolizer& Module::symbolizer() {
  if (!symbolizer_) symbolizer_.emplace(image_->descriptor(), path_);
  return *symbolizer_;
}

std::vector<symbols::InlineChain> Module::resolve(std::span<const std::uint64_t> addresses) {
  if (image_is_intact()) return symbolizer().resolve(addresses);
  std::vector<symbols::InlineChain> chains(addresses.size());
  if (kind_ == Kind::file) return chains;
  const auto names = kind_ == Kind::kernel ? symbols::resolve_kernel(addresses)
                                           : symbols::resolve_perf_map(try_read_file(path_).value_or(""), addresses);
  for (size_t at = 0; at < names.size(); ++at) {
    if (!names[at].empty()) chains[at].push_back({.function = names[at]});
  }
  return chains;
}

std::function<void()> Module::preparation_for(std::vector<std::uint64_t> addresses) {
  if (kind_ == Kind::kernel) return [addresses = std::move(addresses)] { symbols::resolve_kernel(addresses); };
  if (!image_is_intact()) return [] {};
  // Symbolizers of one file share what they read. Opening one can be slow, so that is left to the other thread too.
  const auto file = std::make_shared<Descriptor>(fcntl(image_->descriptor(), F_DUPFD_CLOEXEC, 0));
  return [addresses = std::move(addresses), file, path = path_] {
    symbols::Symbolizer(file->get(), path).resolve(addresses);
  };
}

// Inside the system's libraries, more exact frames would only lengthen stacks.
std::optional<std::uint64_t> Module::target_of_users_call(std::uint64_t address) const {
  if (!image_ || symbols::is_system_library(path_)) return std::nullopt;
  const CallSite call = call_before(address + 1);
  if (call.kind != CallSite::Kind::direct) return std::nullopt;
  return address + 1 + call.target_offset;
}

std::vector<symbols::InlineChain> Module::left_by_tail_calls(std::uint64_t address, std::string_view reached) {
  const auto callee = target_of_users_call(address);
  return callee ? symbolizer().left_by_tail_calls(*callee, reached) : std::vector<symbols::InlineChain>();
}

symbols::InlineChain Module::merged_callee(std::uint64_t address, std::string_view reached) {
  const auto callee = target_of_users_call(address);
  return callee ? symbolizer().merged_callee(address + 1, *callee, reached) : symbols::InlineChain();
}

std::string Module::variable_at(std::uint64_t address) {
  return image_is_intact() ? symbolizer().variable_at(address) : "";
}

}  // namespace whyslow::unwind
