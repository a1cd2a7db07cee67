#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace whyslow::harness {

// A file in a jar or in a folder of classes. Empty where it is missing or cannot be read: the JVM will then say why.
std::optional<std::string> read_resource(const fs::path& class_path_entry, std::string_view name);

}  // namespace whyslow::harness
