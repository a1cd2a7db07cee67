#pragma once

#include <string_view>
#include <vector>

#include "collectors/symbols/binary.h"

namespace whyslow::symbols {

// See Symbolizer::left_by_tail_calls.
std::vector<InlineChain> left_by_tail_calls(Binary& binary, std::uint64_t callee, std::string_view reached);

}  // namespace whyslow::symbols
