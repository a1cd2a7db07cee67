#include <cstdint>

#include "tests/collectors/formats/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  whyslow::formats::exercise({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
