#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

// Jars and folders of classes. What is missing or cannot be read is taken as empty: the JVM will say why.
namespace whyslow::jvm {

std::optional<std::string> read_resource(const fs::path& class_path_entry, std::string_view name);

// Such as "Main-Class".
std::string manifest_attribute(const fs::path& jar, std::string_view name);

// The class path, followed by what the Class-Path attributes of its jars add to it.
std::vector<fs::path> with_linked_jars(std::vector<fs::path> class_path);

// Of a jar or a class file, a text that is the same for two builds of the same code. Unset for any other file.
std::optional<std::string> bytecode_in(const fs::path& file);

}  // namespace whyslow::jvm
