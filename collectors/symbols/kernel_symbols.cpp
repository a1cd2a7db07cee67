#include <fmt/core.h>

#include <algorithm>

#include "collectors/symbols/cache_files.h"
#include "collectors/symbols/elf_file.h"
#include "collectors/symbols/names.h"
#include "collectors/symbols/symbolizer.h"
#include "support/text.h"

// The kernel takes 40 ms or more to print its symbols, so they are kept as a table that can be searched in place: a
// count, the entries by address, then the names.
namespace whyslow::symbols {
namespace {

struct KernelEntry {
  std::uint64_t address;
  std::uint64_t name_offset;  // Of an empty name where code ends.
};

// kallsyms gives no sizes, and the last function of a module is followed by unrelated code.
constexpr std::uint64_t kLongestKernelFunction = 64 << 10;

// Lines are "ADDRESS TYPE NAME", then a tab and "[MODULE]" outside the kernel proper. Hidden addresses are zero.
std::string kernel_table(std::string_view kallsyms) {
  std::vector<KernelEntry> entries;
  std::string names(1, '\0');
  while (!kallsyms.empty()) {
    const std::string_view line = kallsyms.substr(0, kallsyms.find('\n'));
    kallsyms.remove_prefix(std::min(line.size() + 1, kallsyms.size()));
    const std::size_t space = line.find(' ');
    const std::uint64_t address = parse_number<std::uint64_t>(line.substr(0, space), 16).value_or(0);
    if (address == 0 || space == std::string_view::npos || line.size() < space + 4) continue;
    const std::string_view name = line.substr(space + 3, line.find('\t') - space - 3);
    if (name.starts_with("__pfx_")) continue;  // Padding.
    // BPF programs come and go, so a kept name could be wrong.
    const bool is_code = contains("tTwW", line.substr(space + 1, 1)) && name != "_etext" && !line.ends_with("[bpf]");
    entries.push_back({address, is_code ? names.size() : 0});
    if (is_code) names.append(name).push_back('\0');
  }
  if (entries.empty()) return {};
  if (!std::ranges::is_sorted(entries, {}, &KernelEntry::address)) {
    std::ranges::stable_sort(entries, {}, &KernelEntry::address);
  }
  std::string table;
  append_value<std::uint64_t>(table, entries.size());
  table.append(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(KernelEntry));
  return table + names;
}

// Addresses change with each boot, and when modules are loaded.
std::optional<fs::path> kernel_cache_file() {
  const auto boot = try_read_file("/proc/sys/kernel/random/boot_id");
  if (!boot) return std::nullopt;
  const std::string modules = try_read_file("/proc/modules").value_or("");
  std::string places;
  for (const std::string_view line : split(modules, "\n")) {
    places.append(line.substr(0, line.find(' '))).append(line.substr(std::min(line.find(" 0x"), line.size())));
  }
  return cache_file(fmt::format("kernel-{}-{:x}", trim(*boot), checksum_of(places)));
}

std::string kernel_name_at(std::string_view table, std::uint64_t address) {
  constexpr std::size_t kStart = sizeof(std::uint64_t);
  const std::uint64_t count = std::min(value_at<std::uint64_t>(table, 0), table.size() / sizeof(KernelEntry));
  if (count == 0 || table.size() < kStart + count * sizeof(KernelEntry)) return {};
  const std::span entries(reinterpret_cast<const KernelEntry*>(table.data() + kStart), count);
  const auto next = std::ranges::upper_bound(entries, address, {}, &KernelEntry::address);
  if (next == entries.begin() || address - std::prev(next)->address > kLongestKernelFunction) return {};
  return function_name(text_at(table.substr(kStart + entries.size_bytes()), std::prev(next)->name_offset));
}

}  // namespace

std::vector<std::string> resolve_kernel(std::span<const std::uint64_t> addresses) {
  if (addresses.empty()) return {};
  const auto path = kernel_cache_file();
  const MappedFile kept(path);
  std::string_view table = kept.bytes();
  if (table.empty()) {
    static const std::string fresh = kernel_table(try_read_file("/proc/kallsyms").value_or(""));
    table = fresh;
    if (path && !table.empty()) store_in_cache(*path, table);
  }
  std::vector<std::string> names;
  names.reserve(addresses.size());
  for (const std::uint64_t address : addresses) names.push_back(kernel_name_at(table, address));
  return names;
}

}  // namespace whyslow::symbols
