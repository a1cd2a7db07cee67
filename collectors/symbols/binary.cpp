#include "collectors/symbols/binary.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "collectors/symbols/debug_file.h"
#include "collectors/symbols/debug_info.h"
#include "collectors/symbols/decompressed_copy.h"

namespace whyslow::symbols {
namespace {

// Equal only for equal content. Stripping keeps the build id, so sizes count too.
std::string content_identity(const ElfFile& file, const std::optional<ElfFile>& debug_file) {
  constexpr std::size_t kLargestHashedBytes = 4 << 20;
  constexpr std::size_t kShortestHashDigits = 16;  // A shorter build id was chosen by hand.
  std::string id = file.build_id().substr(0, 64);
  if (id.size() < kShortestHashDigits && file.image().size() <= kLargestHashedBytes) {
    id = fmt::format("content{:x}", std::hash<std::string_view>()(file.image()));
  } else if (id.size() < kShortestHashDigits) {
    struct stat status {};
    fstat(file.descriptor(), &status);
    id =
        fmt::format("file{:x}.{:x}.{}.{}", status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return fmt::format("{}-{}-{}", id, file.image().size(), debug_file ? debug_file->image().size() : 0);
}

std::uint64_t lowest_code_address(const ElfFile& file) {
  std::uint64_t lowest = UINT64_MAX;
  for (const ElfFile::Section& section : file.sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0) lowest = std::min(lowest, section.header.sh_addr);
  }
  return lowest;
}

}  // namespace

Binary::Binary(ElfFile file, const fs::path& path)
    : file_(std::move(file)),
      path_(path),
      debug_file_(file_.has_dwarf() ? std::nullopt : find_debug_file(file_, path)),
      identity_(content_identity(file_, debug_file_)),
      store_(identity_) {}

Binary::~Binary() = default;

const SymbolTable& Binary::symbols() {
  if (symbols_) return *symbols_;
  if (debug_file_ && debug_file_->find(".symtab") != nullptr) return symbols_.emplace(file_, *debug_file_);
  if (file_.find(".symtab") == nullptr) embedded_symbols_ = embedded_symbols(file_);
  return symbols_.emplace(file_, embedded_symbols_ ? *embedded_symbols_ : file_);
}

DebugInfo* Binary::debug_info() {
  if (!debug_info_ && has_debug_information()) {
    const ElfFile& holder = debug_file_ ? *debug_file_ : file_;
    decompressed_ = decompressed_copy(holder, identity_);
    debug_info_ = std::make_unique<DebugInfo>(decompressed_ ? *decompressed_ : holder,
                                              debug_file_ ? debug_file_->path() : path_, lowest_code_address(holder));
  }
  return debug_info_.get();
}

const CodeMap& Binary::map_at(std::uint64_t address) {
  if (const CodeMap* known = store_.find(address)) return *known;
  const Symbol* symbol = symbols().function_at(address);
  DebugInfo* dwarf = symbol != nullptr && symbol->is_stub ? nullptr : debug_info();
  std::optional<CodeMap> map = dwarf == nullptr ? std::nullopt : dwarf->map_at(address, symbols());
  if (!map && symbol != nullptr) {
    map = CodeMap{symbol->address, symbol->address + symbol->size};
    map->scopes.push_back({.name = map->add_text(symbols().name_of(*symbol))});
  }
  if (!map && dwarf == nullptr) return unnamed_;
  const std::string merged = symbol != nullptr ? symbols().merged_name_of(*symbol, is_system_library(path_)) : "";
  if (map && !merged.empty()) map->merged_name = map->add_text(merged);
  // That DWARF does not know an address is slow to learn, so it is kept too.
  return store_.add(map ? std::move(*map) : CodeMap{address, address + 1},
                    dwarf == nullptr || dwarf->shortfall().empty());
}

InlineChain Binary::function_called_before(std::uint64_t return_address) {
  DebugInfo* dwarf = debug_info();
  const Declaration* callee = dwarf == nullptr ? nullptr : dwarf->function_called_before(return_address);
  if (callee == nullptr || callee->name.empty()) return {};
  return {{symbols().public_name(callee->name), std::string(callee->file), 0, callee->line}};
}

std::string Binary::shortfall() const {
  if (!debug_info_ || debug_info_->shortfall().empty()) return {};
  return fmt::format("{} is shown without inlined calls: {}", path_.filename().string(), debug_info_->shortfall());
}

std::string Binary::producer_at(std::uint64_t address) {
  DebugInfo* dwarf = debug_info();
  return dwarf == nullptr ? "" : dwarf->producer_at(address);
}

}  // namespace whyslow::symbols
