#pragma once

#include <string>
#include <string_view>

#include "support/files.h"

// Short names for content. They are stored, so they are the same in every release.
namespace whyslow {

// Sixteen hexadecimal digits: the 64-bit FNV-1a hash.
std::string fingerprint(std::string_view content);

// Of a regular file; empty for anything else, a link included.
std::string file_fingerprint(const fs::path& path);

}  // namespace whyslow
