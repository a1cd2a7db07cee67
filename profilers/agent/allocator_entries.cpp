#include "profilers/agent/allocator_entries.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "profilers/agent/allocations.h"
#include "profilers/agent/live_blocks.h"

namespace whyslow::agent {
namespace {

// Every entry takes at most three words. A block that it frees is the first.
using Word = std::uintptr_t;
using Entry = void* (*)(Word, Word, Word);
enum class Role { allocates, allocates_array, duplicates_text, reallocates, reallocates_array, frees };

struct KnownEntry {
  const char* name;
  Role role;
};
constexpr KnownEntry kEntries[] = {{"_Znwm", Role::allocates},
                                   {"_Znam", Role::allocates},
                                   {"_ZnwmRKSt9nothrow_t", Role::allocates},
                                   {"_ZnamRKSt9nothrow_t", Role::allocates},
                                   {"_ZnwmSt11align_val_t", Role::allocates},
                                   {"_ZnamSt11align_val_t", Role::allocates},
                                   {"_ZnwmSt11align_val_tRKSt9nothrow_t", Role::allocates},
                                   {"_ZnamSt11align_val_tRKSt9nothrow_t", Role::allocates},
                                   {"_ZdlPv", Role::frees},
                                   {"_ZdaPv", Role::frees},
                                   {"_ZdlPvm", Role::frees},
                                   {"_ZdaPvm", Role::frees},
                                   {"_ZdlPvSt11align_val_t", Role::frees},
                                   {"_ZdaPvSt11align_val_t", Role::frees},
                                   {"_ZdlPvmSt11align_val_t", Role::frees},
                                   {"_ZdaPvmSt11align_val_t", Role::frees},
                                   {"reallocarray", Role::reallocates_array},
                                   {"strdup", Role::duplicates_text},
                                   {"strndup", Role::duplicates_text},
                                   {"free_sized", Role::frees},
                                   {"free_aligned_sized", Role::frees},
                                   {"mallocx", Role::allocates},
                                   {"rallocx", Role::reallocates},
                                   {"dallocx", Role::frees},
                                   {"sdallocx", Role::frees},
                                   {"tc_malloc", Role::allocates},
                                   {"tc_calloc", Role::allocates_array},
                                   {"tc_realloc", Role::reallocates},
                                   {"tc_free", Role::frees},
                                   {"mi_malloc", Role::allocates},
                                   {"mi_calloc", Role::allocates_array},
                                   {"mi_zalloc", Role::allocates},
                                   {"mi_malloc_aligned", Role::allocates},
                                   {"mi_realloc", Role::reallocates},
                                   {"mi_free", Role::frees}};
constexpr std::size_t kEntryCount = std::size(kEntries);

Entry real_entries[kEntryCount];
Word allocator_start = 0, allocator_end = 0;

std::size_t size_asked(Role role, Word first, Word second, Word third, const void* block) {
  switch (role) {
    case Role::allocates_array:
      return first * second;
    case Role::duplicates_text:
      return std::strlen(static_cast<const char*>(block)) + 1;
    case Role::reallocates:
      return second;
    case Role::reallocates_array:
      return second * third;
    default:
      return first;
  }
}

template <std::size_t Number>
void* intercept(Word first, Word second, Word third) {
  constexpr Role role = kEntries[Number].role;
  if (role >= Role::reallocates) note_free(reinterpret_cast<void*>(first));
  if (role == Role::frees) return real_entries[Number](first, second, third);
  const std::uint64_t until_sample = thread.bytes_until_sample;
  void* block = real_entries[Number](first, second, third);
  const bool went_through_malloc = thread.bytes_until_sample != until_sample;
  if (went_through_malloc || block == nullptr) return block;
  const std::size_t size = size_asked(role, first, second, third, block);
  if (!count_unsampled(size)) note_allocation(block, size);
  return block;
}

constexpr auto kInterceptors = []<std::size_t... Numbers>(std::index_sequence<Numbers...>) {
  return std::array<Entry, kEntryCount>{intercept<Numbers>...};
}
(std::make_index_sequence<kEntryCount>());

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& object) { return {object.dlpi_phdr, object.dlpi_phnum}; }

const ElfW(Phdr) * segment_at(const dl_phdr_info& object, ElfW(Word) type, Word address) {
  for (const auto& segment : segments_of(object)) {
    if (segment.p_type == type && address - object.dlpi_addr - segment.p_vaddr < segment.p_memsz) return &segment;
  }
  return nullptr;
}

void redirect(const dl_phdr_info& object, Word reference, Entry target) {
  const Word page_size = getauxval(AT_PAGESZ), page = reference & -page_size;
  // The loader protects only the pages that this segment fills to their end.
  const bool is_protected = segment_at(object, PT_GNU_RELRO, page + page_size - 1) != nullptr;
  if (is_protected && mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<Entry*>(reference) = target;
  if (is_protected) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
}

// Those entries of the dynamic section that are read here. The hash table's is at DT_HASH.
std::array<Word, DT_JMPREL + 1> dynamic_values(const dl_phdr_info& object) {
  std::array<Word, DT_JMPREL + 1> values{};
  for (const auto& segment : segments_of(object)) {
    // The loader has made the addresses absolute, except in a read-only table such as the vdso's.
    if (segment.p_type != PT_DYNAMIC || (segment.p_flags & PF_W) == 0) continue;
    for (auto* entry = reinterpret_cast<ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr); entry->d_tag != DT_NULL;
         ++entry) {
      if (entry->d_tag == DT_GNU_HASH) values[DT_HASH] = entry->d_un.d_val;
      if (entry->d_tag <= DT_JMPREL && entry->d_tag != DT_HASH) values[entry->d_tag] = entry->d_un.d_val;
    }
  }
  return values;
}

// The symbols that an object defines are the last in its table, and its GNU hash table has a word for each.
std::span<ElfW(Sym)> defined_symbols(const std::uint32_t* hash_table, ElfW(Sym) * symbols) {
  const std::uint32_t bucket_count = hash_table[0], first = hash_table[1], filter_words = hash_table[2];
  const std::uint32_t* buckets = hash_table + 4 + filter_words * sizeof(Word) / sizeof(std::uint32_t);
  std::uint32_t last = *std::max_element(buckets, buckets + bucket_count);
  while ((buckets[bucket_count + last - first] & 1) == 0) ++last;
  return {symbols + first, symbols + last + 1};
}

// Libraries that are loaded later, and dlsym, look the entries up in the allocator's table of symbols.
void redirect_symbols(const dl_phdr_info& allocator) {
  const auto values = dynamic_values(allocator);
  const auto* segment = segment_at(allocator, PT_LOAD, values[DT_SYMTAB]);
  if (values[DT_HASH] == 0 || segment == nullptr || (segment->p_flags & PF_W) != 0) return;
  const Word start = allocator.dlpi_addr + segment->p_vaddr, page = start & -getauxval(AT_PAGESZ);
  const auto protect = [&](int more) {
    const int own = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    return mprotect(reinterpret_cast<void*>(page), start - page + segment->p_memsz, own | more) == 0;
  };
  if (!protect(PROT_WRITE)) return;
  for (auto& symbol : defined_symbols(reinterpret_cast<const std::uint32_t*>(values[DT_HASH]),
                                      reinterpret_cast<ElfW(Sym)*>(values[DT_SYMTAB]))) {
    const std::string_view name = reinterpret_cast<const char*>(values[DT_STRTAB]) + symbol.st_name;
    for (std::size_t number = 0; number < kEntryCount; ++number) {
      if (real_entries[number] != nullptr && name == kEntries[number].name)
        symbol.st_value = reinterpret_cast<Word>(kInterceptors[number]) - allocator.dlpi_addr;
    }
  }
  protect(0);
}

int redirect_references(dl_phdr_info* object, std::size_t, void*) {
  // The allocator's malloc may call its other entries. Those calls are bound here, so that nothing is counted twice.
  const bool is_allocator = segment_at(*object, PT_LOAD, allocator_start) != nullptr;
  if (is_allocator) redirect_symbols(*object);
  const auto values = dynamic_values(*object);
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(values[DT_SYMTAB]);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const auto& relocation :
         std::span(reinterpret_cast<const ElfW(Rela)*>(values[table]), values[size] / sizeof(ElfW(Rela)))) {
      if (ELF64_R_SYM(relocation.r_info) == 0 || relocation.r_addend != 0) continue;
      const char* name =
          reinterpret_cast<const char*>(values[DT_STRTAB]) + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      const Word reference = object->dlpi_addr + relocation.r_offset;
      const auto* segment = segment_at(*object, PT_LOAD, reference);
      for (std::size_t number = 0; number < kEntryCount && segment != nullptr && (segment->p_flags & PF_W) != 0;
           ++number) {
        if (real_entries[number] != nullptr && std::strcmp(name, kEntries[number].name) == 0) {
          redirect(*object, reference, is_allocator ? real_entries[number] : kInterceptors[number]);
        }
      }
    }
  }
  return 0;
}

int find_allocator_code(dl_phdr_info* object, std::size_t, void* allocator_malloc) {
  const auto* code = segment_at(*object, PT_LOAD, reinterpret_cast<Word>(allocator_malloc));
  if (code == nullptr) return 0;
  allocator_start = object->dlpi_addr + code->p_vaddr;
  allocator_end = allocator_start + code->p_memsz;
  return 1;
}

}  // namespace

bool is_outside_allocator(const void* code) {
  const auto address = reinterpret_cast<Word>(code);
  return allocator_end != 0 && (address < allocator_start || address >= allocator_end);
}

void intercept_allocator_entries() {
  dl_iterate_phdr(find_allocator_code, reinterpret_cast<void*>(NEXT(malloc)));
  if (!is_outside_allocator(reinterpret_cast<void*>(&dl_iterate_phdr))) return;  // libc's allocator has no other entry.

  // A failed look-up allocates its message, which is not the program's doing.
  AllocationTotals ignored{};
  const ThreadState saved = thread;
  thread.totals = &ignored;
  thread.bytes_until_sample = UINT64_MAX;
  for (std::size_t number = 0; number < kEntryCount; ++number) {
    void* entry = dlsym(RTLD_DEFAULT, kEntries[number].name);
    if (entry != nullptr && !is_outside_allocator(entry)) real_entries[number] = reinterpret_cast<Entry>(entry);
  }
  dlerror();
  thread = saved;
  dl_iterate_phdr(redirect_references, nullptr);
}

}  // namespace whyslow::agent
