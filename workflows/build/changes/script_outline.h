#pragma once

#include "workflows/build/changes/source_file.h"

namespace whyslow::changes {

// The functions of a Python or JavaScript file, under the names that profiles give them, and the statements between.
void outline_script(const SourceFile& file, Tokens tokens, std::deque<Item>& items);

}  // namespace whyslow::changes
