#pragma once

#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// Any program. It is scored by its marks, or else by the results that it prints, or else by its run time.
std::unique_ptr<Harness> make_program();
// Scored by its run time, whatever it marks or prints.
std::unique_ptr<Harness> make_timed_program();

}  // namespace whyslow::harness
