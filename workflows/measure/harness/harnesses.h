#pragma once

#include "workflows/measure/harness/harness.h"

// Each of these has one file, and one row in harness.cpp.
namespace whyslow::harness {

bool is_go_benchmark(const launch::Command& command);
std::unique_ptr<Harness> make_go_benchmark();

bool is_cargo_bench(const launch::Command& command);
std::unique_ptr<Harness> make_cargo_bench();

bool is_pytest(const launch::Command& command);
std::unique_ptr<Harness> make_pytest_benchmark();

bool is_catch2(const launch::Command& command);
std::unique_ptr<Harness> make_catch2();

// It only tells the command that runs the same benchmarks without the build tool.
bool is_jmh_plugin(const launch::Command& command);
std::unique_ptr<Harness> make_jmh_plugin();

}  // namespace whyslow::harness
