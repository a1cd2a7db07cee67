#pragma once

#include <optional>
#include <string>
#include <vector>

namespace whyslow::revisions {

// One run of a compiler, as the shim announces it.
struct Compilation {
  std::string job;
  std::string folder;
  std::string program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;

  // Empty for a packet that is cut short.
  static std::optional<Compilation> parse(std::string_view packet);

  // As the shim reads a command: the program, the number of arguments, those, and the environment.
  std::string encode_command() const;

  // Empty where it is not set.
  std::string variable(std::string_view name) const;
  // Without a value, removes it.
  void set_variable(std::string_view name, std::optional<std::string_view> value);

  // Whether it can be expected to turn files into files, which hold no build ID.
  bool is_cacheable() const;
  // Paths that rustc opens to no effect: make's job server, and the folder of crates, of which it then reads some.
  std::vector<std::string> harmless_paths() const;
  // The -D options that hold one of these names of the revision.
  std::vector<std::string> revision_macros(const std::vector<std::string>& revision_names) const;
  // All that decides its output but for files, and for the values of `macros`.
  std::string describe(const std::vector<std::string>& macros) const;
};

bool is_precompiled_header(std::string_view path);

// "NAME", of "-DNAME=value".
std::string_view macro_name(std::string_view option);

}  // namespace whyslow::revisions
