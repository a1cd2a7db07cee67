#include "collectors/unwind/module.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <algorithm>

#include "collectors/profile/capture.h"
#include "support/files.h"

namespace whyslow::unwind {

struct Module::Image {
  Elf* elf;
  std::string_view bytes;
  GElf_Ehdr header{};
  std::vector<GElf_Phdr> loaded;
  std::optional<GElf_Phdr> frame_index;
  // Opened at the first use: most mapped libraries are never on a stack.
  std::optional<Dwarf_CFI*> eh_frame;
  std::optional<Dwarf*> debug_frame;

  explicit Image(Elf* opened) : elf(opened) {
    size_t size = 0;
    const char* start = elf_rawfile(elf, &size);
    bytes = {start, size};
    gelf_getehdr(elf, &header);
    GElf_Phdr segment{};
    for (int number = 0; gelf_getphdr(elf, number, &segment) != nullptr; ++number) {
      if (segment.p_type == PT_LOAD) loaded.push_back(segment);
      if (segment.p_type == PT_GNU_EH_FRAME) frame_index = segment;
    }
  }
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image() {
    dwarf_cfi_end(eh_frame.value_or(nullptr));
    dwarf_end(debug_frame.value_or(nullptr));
    elf_end(elf);
  }

  template <typename Value>
  std::optional<Value> read(std::uint64_t address) const {
    for (const GElf_Phdr& segment : loaded) {
      const std::uint64_t offset = address - segment.p_vaddr + segment.p_offset;
      if (address - segment.p_vaddr >= segment.p_filesz || offset > bytes.size() - sizeof(Value)) continue;
      Value value;
      std::memcpy(&value, bytes.data() + offset, sizeof value);
      return value;
    }
    return std::nullopt;
  }

  bool has_debug_frame() const {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr section_header{};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
      if (gelf_getshdr(section, &section_header) == nullptr) continue;
      const char* name = elf_strptr(elf, names, section_header.sh_name);
      if (name != nullptr && std::string_view(name).ends_with("debug_frame")) return true;
    }
    return false;
  }

  Rule parse_rule(std::uint64_t address) {
    Dwarf_Frame* frame = nullptr;
    if (!eh_frame) eh_frame = dwarf_getcfi_elf(elf);
    if (dwarf_cfi_addrframe(*eh_frame, address, &frame) == 0) return Rule(frame);
    if (!debug_frame) debug_frame = has_debug_frame() ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr;
    if (dwarf_cfi_addrframe(dwarf_getcfi(*debug_frame), address, &frame) == 0) return Rule(frame);
    constexpr std::uint64_t kEntryCodeBytes = 80;  // The dynamic loader's entry point has no rules.
    return address - header.e_entry < kEntryCodeBytes ? Rule::outermost() : Rule::by_frame_pointer();
  }
};

namespace {

// A script may overwrite a program in place between two of its runs. Packages replace their files instead.
Descriptor private_copy_if_small(Descriptor file, const std::string& path) {
  constexpr off_t kLargestCopy = 8 << 20;
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || status.st_size > kLargestCopy || path.starts_with("/usr/")) return file;
  Descriptor copy(memfd_create("module", MFD_CLOEXEC));
  off_t offset = 0;
  return sendfile(copy.get(), file.get(), &offset, status.st_size) == status.st_size ? std::move(copy)
                                                                                     : std::move(file);
}

std::array<std::int64_t, 3> version_of(const Descriptor& file) {
  struct stat status {};
  fstat(file.get(), &status);
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace

// Where a file that was too large to copy is overwritten, its code stays unnamed instead of getting wrong names.
bool Module::image_is_intact() {
  if (image_ && version_of(file_) != version_) image_.reset();
  return image_ != nullptr;
}

Module::Module(std::string path, Descriptor file)
    : path_(std::move(path)), file_(private_copy_if_small(std::move(file), path_)), version_(version_of(file_)) {
  elf_version(EV_CURRENT);
  Elf* elf = file_ ? elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr) : nullptr;
  if (elf_kind(elf) == ELF_K_ELF) {
    image_ = std::make_unique<Image>(elf);
  } else {
    elf_end(elf);
  }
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

std::uint64_t Module::bias_of_mapping(std::uint64_t start, std::uint64_t file_offset) const {
  if (kind_ != Kind::file) return 0;
  // A page can hold the end of one segment and the start of the next, so only code segments are considered.
  for (const GElf_Phdr& segment : image_ ? std::span(image_->loaded) : std::span<GElf_Phdr>()) {
    if ((segment.p_flags & PF_X) != 0 && file_offset < segment.p_offset + segment.p_filesz) {
      return start - file_offset + segment.p_offset - segment.p_vaddr;
    }
  }
  return start - file_offset;
}

bool Module::holds(std::uint64_t address) const {
  return image_ && std::ranges::any_of(image_->loaded, [&](const GElf_Phdr& segment) {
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

// Searches the table in .eh_frame_hdr, which libdw does not expose.
std::optional<std::uint64_t> Module::start_of_function_at(std::uint64_t address) const {
  struct Header {
    std::uint8_t version, pointer_encoding, count_encoding, table_encoding;
    std::int32_t frames;
    std::uint32_t count;
  };
  if (!image_ || !image_->frame_index) return std::nullopt;
  const std::uint64_t base = image_->frame_index->p_vaddr;
  const auto header = image_->read<Header>(base);
  if (!header || header->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) return std::nullopt;
  std::optional<std::uint64_t> best;
  for (std::uint64_t low = 0, high = header->count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    const std::uint64_t start = base + image_->read<std::int32_t>(base + sizeof(Header) + 8 * middle).value_or(0);
    if (start <= address) best = start;
    start <= address ? low = middle + 1 : high = middle;
  }
  return best;
}

CallSite Module::call_before(std::uint64_t return_address) const {
  if (!image_) return {CallSite::Kind::indirect};
  const auto code = image_->read<BytesBeforeReturn>(return_address - sizeof(BytesBeforeReturn));
  return code ? decode_call(*code) : CallSite{};
}

symbols::Symbolizer& Module::symbolizer() {
  if (!symbolizer_) symbolizer_.emplace(file_.get(), path_);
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

std::vector<symbols::InlineChain> Module::left_by_tail_calls(std::uint64_t address, std::string_view reached) {
  // Inside the system's libraries they would only lengthen stacks.
  if (!image_ || path_.starts_with("/usr/lib") || path_.starts_with("/lib")) return {};
  const CallSite call = call_before(address + 1);
  if (call.kind != CallSite::Kind::direct) return {};
  return symbolizer().left_by_tail_calls(address + 1 + call.target_offset, reached);
}

std::string Module::variable_at(std::uint64_t address) {
  return image_is_intact() ? symbolizer().variable_at(address) : "";
}

}  // namespace whyslow::unwind
