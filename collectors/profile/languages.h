#pragma once

#include <string_view>

// Which code comes with a language, and so is not the user's.
namespace whyslow::languages {

// The modules of frames that are a script's functions.
inline constexpr std::string_view kPython = "Python", kNode = "Node";
inline bool is_script(std::string_view module) { return module == kPython || module == kNode; }

inline constexpr std::string_view kShell = "the shell";

// The interpreter that a program or library is, by its file's name: "Python", "Ruby". Empty for any other file, and
// for a relative path, which is an interpreter that the user builds.
std::string_view interpreter_in(std::string_view module);

// A frame of an interpreter, or of a language's standard library.
bool is_runtime(std::string_view file, std::string_view module);

// A package manager put the file there, even where that is inside the repository.
bool is_dependency(std::string_view path);

}  // namespace whyslow::languages
