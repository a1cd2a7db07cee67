// what: a function became a template in a namespace
// verdict: none
#include "work.h"

#if HEAD
namespace engine {
template <typename State>
NOINLINE State step(State state) { return mix(state, 2000); }
}

using engine::step;
#else
NOINLINE uint64_t step(uint64_t state) { return mix(state, 2000); }
#endif
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = step(state);
  return finish(state);
}
