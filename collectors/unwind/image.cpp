#include "collectors/unwind/image.h"

#include <dwarf.h>
#include <sys/stat.h>

#include "collectors/symbols/debug_file.h"
#include "support/words.h"

namespace whyslow::unwind {

Image::Image(symbols::ElfFile file, fs::path path)
    : file_(std::move(file)),
      path_(std::move(path)),
      version_(version()),
      loaded_(file_.segments(PT_LOAD)),
      frame_index_(file_.segments(PT_GNU_EH_FRAME)) {}

std::array<std::int64_t, 3> Image::version() const {
  struct stat status {};
  fstat(descriptor(), &status);
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

symbols::DwarfHandle Image::open_debug_frame() {
  if (!file_.has_dwarf()) debug_file_ = symbols::find_debug_file(file_, path_);
  const symbols::ElfFile& holder = debug_file_ ? *debug_file_ : file_;
  if (holder.find(".debug_frame") == nullptr && holder.find(".zdebug_frame") == nullptr) return nullptr;
  return holder.open_dwarf();
}

// Go's rules do not say where a stack ends: at a goroutine's or thread's entry, or at a switch to the thread's own
// stack.
bool Image::starts_go_stack(std::uint64_t address) {
  if (!go_entries_) {
    go_entries_ = symbols::go_functions(file_);
    std::erase_if(*go_entries_, [](const symbols::Symbol& function) {
      return !is_one_of(
          function.text,
          "runtime.goexit runtime.mstart runtime.rt0_go runtime.mcall runtime.morestack runtime.systemstack");
    });
  }
  return std::ranges::any_of(*go_entries_,
                             [&](const symbols::Symbol& entry) { return address - entry.address < entry.size; });
}

Rule Image::parse_rule(std::uint64_t address) {
  // The rules of a 32-bit program number the registers differently.
  if (gelf_getclass(file_.handle()) != ELFCLASS64) return Rule::by_frame_pointer();
  if (starts_go_stack(address)) return Rule::outermost();
  Dwarf_Frame* frame = nullptr;
  if (!eh_frame_) eh_frame_.emplace(dwarf_getcfi_elf(file_.handle()));
  if (dwarf_cfi_addrframe(eh_frame_->get(), address, &frame) == 0) return Rule(frame);
  if (!debug_frame_) debug_frame_ = open_debug_frame();
  if (dwarf_cfi_addrframe(dwarf_getcfi(debug_frame_->get()), address, &frame) == 0) return Rule(frame);
  constexpr std::uint64_t kEntryCodeBytes = 80;  // The dynamic loader's entry point has no rules.
  return address - file_.header().e_entry < kEntryCodeBytes ? Rule::outermost() : Rule::by_frame_pointer();
}

// Searches the table in .eh_frame_hdr, which libdw does not expose.
std::optional<std::uint64_t> Image::start_of_function_at(std::uint64_t address) const {
  struct Header {
    std::uint8_t version, pointer_encoding, count_encoding, table_encoding;
    std::int32_t frames;
    std::uint32_t count;
  };
  if (frame_index_.empty()) return std::nullopt;
  const std::uint64_t base = frame_index_[0].p_vaddr;
  const auto header = read<Header>(base);
  if (!header || header->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) return std::nullopt;
  std::optional<std::uint64_t> best;
  for (std::uint64_t low = 0, high = header->count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    const std::uint64_t start = base + read<std::int32_t>(base + sizeof(Header) + 8 * middle).value_or(0);
    if (start <= address) best = start;
    start <= address ? low = middle + 1 : high = middle;
  }
  return best;
}

}  // namespace whyslow::unwind
