#pragma once

#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// Whether the command starts JMH's own main class, which is the one that takes JMH's options.
bool is_jmh(const launch::Command& command);
// Runs one fork of one benchmark at a time, in one mode and with one value of each parameter.
std::unique_ptr<Harness> make_jmh();

}  // namespace whyslow::harness
