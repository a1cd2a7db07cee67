#pragma once

#include <memory>
#include <vector>

#include "collectors/unwind/module.h"

namespace whyslow::unwind {

// The code that one process has mapped at one moment. Apply changes in time order; copy it for a fork.
class AddressSpace {
 public:
  // Replaces whatever was mapped there.
  void map(std::uint64_t start, std::uint64_t end, std::uint64_t file_offset, std::shared_ptr<Module> module);
  Location find_code(std::uint64_t runtime_address) const;
  // For global variables.
  Location find_data(std::uint64_t runtime_address) const;

 private:
  struct Mapping {
    std::uint64_t start, end, bias;
    std::shared_ptr<Module> module;
  };
  std::vector<Mapping> mappings_;  // Sorted, and none overlap.
};

}  // namespace whyslow::unwind
