#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/symbols/elf_file.h"

namespace whyslow::revisions {

// A program or library, as far as the same-code check needs it.
class CodeFile {
 public:
  // `root` is the private copy that it was built in, or empty.
  CodeFile(fs::path path, fs::path root);

  const fs::path& path() const { return path_; }
  // Also true of scripts and bytecode, which need none added.
  bool has_debug_information() const;
  bool is_go() const { return elf_ && elf_->is_go(); }
  // Whether `source`, a path below the root, went into this machine code, or may have.
  bool is_compiled_from(const std::string& source) const;
  // Whether all that is loaded, code and data, is equal but for the build ID and the path of the copy.
  bool loads_same_as(const CodeFile& other) const;

 private:
  fs::path path_;
  fs::path root_;
  std::optional<symbols::ElfFile> elf_;
  std::vector<std::string_view> loaded_;
  std::optional<std::string> bytecode_;  // Of a jar or a class file.
};

}  // namespace whyslow::revisions
