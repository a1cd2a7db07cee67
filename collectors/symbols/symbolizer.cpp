#include "collectors/symbols/symbolizer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "collectors/symbols/binary.h"
#include "collectors/symbols/tail_calls.h"

namespace whyslow::symbols {

struct SharedBinary {
  std::mutex lock;
  std::optional<Binary> binary;  // Empty for a file that is not ELF.
};

namespace {

// A diagnosis profiles the same few files many times, so the latest ones stay open.
std::shared_ptr<SharedBinary> open_shared(int descriptor, const std::string& path) {
  constexpr std::size_t kMostOpen = 32;
  using Recent = std::list<std::pair<std::string, std::shared_ptr<SharedBinary>>>;
  static std::mutex lock;
  static Recent& recent = *new Recent;  // Never destroyed: freeing debug information would only delay the exit.

  struct stat status {};
  if (fstat(descriptor, &status) != 0) return std::make_shared<SharedBinary>();
  const std::string version = fmt::format("{} {} {} {}.{} {}", status.st_dev, status.st_ino, status.st_size,
                                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path);
  const std::scoped_lock locked(lock);
  if (const auto known = std::ranges::find(recent, version, &Recent::value_type::first); known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
    return known->second;
  }
  auto shared = std::make_shared<SharedBinary>();
  if (auto file = ElfFile::open(Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)))) {
    shared->binary.emplace(std::move(*file), path);
  }
  recent.emplace_front(version, shared);
  if (recent.size() > kMostOpen) recent.pop_back();
  return shared;
}

}  // namespace

Symbolizer::Symbolizer(int descriptor, const std::string& path) : shared_(open_shared(descriptor, path)) {}

std::vector<InlineChain> Symbolizer::resolve(std::span<const std::uint64_t> addresses) {
  auto& [lock, binary] = *shared_;
  const std::scoped_lock locked(lock);
  std::vector<InlineChain> chains(addresses.size());
  if (!binary) return chains;
  for (std::size_t at = 0; at < addresses.size(); ++at)
    chains[at] = binary->map_at(addresses[at]).chain_at(addresses[at]);
  binary->save();
  return chains;
}

std::vector<InlineChain> Symbolizer::left_by_tail_calls(std::uint64_t callee, std::string_view reached) {
  auto& [lock, binary] = *shared_;
  const std::scoped_lock locked(lock);
  if (!binary) return {};
  std::vector<InlineChain> chains = symbols::left_by_tail_calls(*binary, callee, reached);
  binary->save();
  return chains;
}

InlineChain Symbolizer::merged_callee(std::uint64_t return_address, std::uint64_t callee, std::string_view reached) {
  auto& [lock, binary] = *shared_;
  const std::scoped_lock locked(lock);
  if (!binary) return {};
  const CodeMap& map = binary->map_at(callee);
  if (map.merged_name == 0 || map.text(map.scopes.front().name) != reached) return {};
  return binary->function_called_before(return_address);
}

std::string Symbolizer::variable_at(std::uint64_t address) {
  auto& [lock, binary] = *shared_;
  const std::scoped_lock locked(lock);
  if (!binary) return {};
  const Symbol* variable = binary->symbols().variable_at(address);
  if (variable == nullptr) return {};
  const std::string name = binary->symbols().name_of(*variable);
  return address == variable->address ? name : fmt::format("{}+{}", name, address - variable->address);
}

std::string Symbolizer::shortfall() {
  auto& [lock, binary] = *shared_;
  const std::scoped_lock locked(lock);
  return binary ? binary->shortfall() : "";
}

bool Symbolizer::has_debug_information() {
  const auto& binary = shared_->binary;
  return binary && binary->has_debug_information();
}

}  // namespace whyslow::symbols
