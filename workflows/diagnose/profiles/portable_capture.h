#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collectors/profile/capture.h"

namespace whyslow::diagnosis {

// The capture with paths below `root` made relative to it, and with only one phase's samples where that is given.
Capture portable(const Capture& capture, std::string_view root, const std::optional<std::string>& phase);

}  // namespace whyslow::diagnosis
