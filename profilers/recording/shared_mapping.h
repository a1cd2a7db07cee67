#pragma once

#include <sys/mman.h>

#include <memory>

namespace whyslow::profilers {

struct Unmap {
  std::size_t bytes = 0;
  void operator()(void* memory) const { munmap(memory, bytes); }
};

template <typename Content>
using SharedMapping = std::unique_ptr<Content, Unmap>;

// Null, with errno set, when it fails.
template <typename Content>
SharedMapping<Content> map_shared(int descriptor, std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return {memory == MAP_FAILED ? nullptr : static_cast<Content*>(memory), Unmap{bytes}};
}

}  // namespace whyslow::profilers
