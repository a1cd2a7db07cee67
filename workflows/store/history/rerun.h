#pragma once

#include <string>
#include <string_view>

#include "model/result.h"

namespace whyslow::history {

// The options and the command that measure the same benchmarks at other revisions, as a shell line.
std::string rerun_line(const Result& result);

// `rerun` comes from rerun_line, and `name` has the case's parameters.
std::string bisect_command(const std::string& base, const std::string& head, std::string_view name,
                           const std::string& rerun);

}  // namespace whyslow::history
