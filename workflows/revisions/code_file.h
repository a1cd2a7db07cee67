#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

struct Elf;

namespace whyslow::revisions {

// A program or library, as far as the same-code check needs it.
class CodeFile {
 public:
  // `root` is the private copy that it was built in, or empty.
  CodeFile(fs::path path, fs::path root);

  const fs::path& path() const { return path_; }
  bool has_debug_information() const { return has_debug_information_; }
  // Whether all that is loaded, code and data, is equal but for the build ID and the path of the copy.
  bool loads_same_as(const CodeFile& other) const;

 private:
  fs::path path_;
  fs::path root_;
  std::shared_ptr<Elf> elf_;
  std::vector<std::string_view> loaded_;
  std::optional<std::string> bytecode_;  // Of a jar or a class file.
  bool has_debug_information_ = false;
};

}  // namespace whyslow::revisions
