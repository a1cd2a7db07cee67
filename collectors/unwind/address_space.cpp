#include "collectors/unwind/address_space.h"

#include <algorithm>

namespace whyslow::unwind {

void AddressSpace::map(std::uint64_t start, std::uint64_t end, std::uint64_t file_offset,
                       std::shared_ptr<Module> module) {
  if (start >= end) return;
  const auto first = std::ranges::upper_bound(mappings_, start, {}, &Mapping::end);
  const auto last = std::ranges::lower_bound(first, mappings_.end(), end, {}, &Mapping::start);
  std::vector<Mapping> pieces;
  if (first != last && first->start < start) pieces.push_back({first->start, start, first->bias, first->module});
  const bool follows_own = first != mappings_.begin() && first[-1].module == module;
  const std::uint64_t bias =
      module->bias_of_mapping(start, file_offset, follows_own ? std::optional(first[-1].bias) : std::nullopt);
  pieces.push_back({start, end, bias, std::move(module)});
  if (first != last && last[-1].end > end) pieces.push_back({end, last[-1].end, last[-1].bias, last[-1].module});
  mappings_.insert(mappings_.erase(first, last), pieces.begin(), pieces.end());
}

Location AddressSpace::find_code(std::uint64_t runtime_address) const {
  const auto mapping = std::ranges::upper_bound(mappings_, runtime_address, {}, &Mapping::end);
  if (mapping == mappings_.end() || runtime_address < mapping->start) return {};
  return {mapping->module.get(), runtime_address - mapping->bias};
}

Location AddressSpace::find_data(std::uint64_t runtime_address) const {
  for (const Mapping& mapping : mappings_) {
    const std::uint64_t address = runtime_address - mapping.bias;
    if (mapping.module->holds(address)) return {mapping.module.get(), address};
  }
  return {};
}

}  // namespace whyslow::unwind
