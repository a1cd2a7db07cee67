#include "collectors/profile/languages.h"

#include "support/text.h"
#include "support/words.h"

namespace whyslow::languages {
namespace {

struct Interpreter {
  std::string_view name;
  std::string_view files;  // Without "lib", a version or ".so".
};

constexpr Interpreter kInterpreters[] = {
    {kPython, "python"},
    {kNode, "node nodejs"},
    {"PyPy", "pypy"},
    {"Ruby", "ruby"},
    {"Perl", "perl"},
    {"PHP", "php"},
    {"Lua", "lua luajit"},
    {"R", "R"},
    {"Tcl", "tcl tclsh"},
    {"Julia", "julia"},
    {"Erlang", "beam"},
    {"Deno", "deno"},
    {"Bun", "bun"},
    {"Guile", "guile"},
    {"awk", "awk gawk mawk"},
    {kShell, "sh bash dash zsh ksh busybox"},
    {".NET", "coreclr dotnet"},
    {"Octave", "octinterp"},
};

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

// In GOPATH's own go/src, a package's path starts with a host's name.
bool is_go_library(std::string_view file) {
  if (!file.starts_with('/') || !(file.ends_with(".go") || file.ends_with(".s"))) return false;
  constexpr std::string_view kSources = "/go/src/";
  const std::size_t at = file.find(kSources);
  if (at == std::string_view::npos) return contains_any(file, {"/src/runtime/", "/src/testing/", "/toolchain@"});
  file.remove_prefix(at + kSources.size());
  return !contains(file.substr(0, file.find('/')), ".");
}

}  // namespace

std::string_view interpreter_in(std::string_view module) {
  if (!module.starts_with('/')) return {};
  std::string_view file = module.substr(module.rfind('/') + 1);
  const bool is_library = file.starts_with("lib");
  if (is_library) file.remove_prefix(3);
  const std::string_view stem = file.substr(0, file.find_first_of(is_library ? "0123456789.-" : "0123456789."));
  for (const Interpreter& interpreter : kInterpreters) {
    if (is_one_of(stem, interpreter.files)) return interpreter.name;
  }
  return {};
}

bool is_runtime(std::string_view file, std::string_view module) {
  if (is_script(module)) {
    return file.empty() || starts_with_any(file, {"node:", "<frozen "}) || contains(file, "/lib/whyslow/") ||
           (contains_any(file, {"/lib/python3", "/lib64/python3"}) && !is_dependency(file));
  }
  return !interpreter_in(module).empty() || contains(module, "/lib-dynload/") ||
         starts_with_any(file, {"/rustc/", "/rust/deps/", "_testmain.go"}) || contains(file, "/lib/rustlib/") ||
         is_go_library(file);
}

bool is_dependency(std::string_view path) {
  return contains_any(path, {"site-packages/", "dist-packages/", "node_modules/", "/registry/src/", "/pkg/mod/"});
}

}  // namespace whyslow::languages
