#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/files.h"

// Noticing that files changed, without reading them.
namespace whyslow::revisions {

// From a path to a text that changes whenever the file does.
using Stamps = std::map<std::string, std::string>;

// Follows links. Empty when there is no such file.
std::string stamp_of(const fs::path& path);

// Everything below `root` but its .git, by relative path. A folder's stamp says only that it is one.
Stamps stamps_below(const fs::path& root);
inline constexpr std::string_view kFolderStamp = "folder";

std::uintmax_t bytes_below(const fs::path& root);

}  // namespace whyslow::revisions
