#pragma once

#include <map>
#include <optional>
#include <string>

#include "collectors/symbols/cache_files.h"
#include "collectors/symbols/code_map.h"

namespace whyslow::symbols {

// The code maps of one binary: in memory, and in a cache file to which every process appends.
class CodeMapStore {
 public:
  explicit CodeMapStore(const std::string& identity);

  const CodeMap* find(std::uint64_t address);
  const CodeMap& add(CodeMap map, bool worth_saving);
  void save();

 private:
  std::optional<fs::path> path_;
  MappedFile file_;
  // Both by the end of the code. A record is decoded when it is first needed.
  std::map<std::uint64_t, std::string_view> records_;
  std::map<std::uint64_t, CodeMap> maps_;
  std::string unsaved_;
};

}  // namespace whyslow::symbols
