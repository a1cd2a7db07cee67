#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "collectors/symbols/binary.h"
#include "workflows/build/changes/changes.h"

namespace whyslow::changes {

// One symbol's worth of a function: a whole, a clone or a cold part.
struct CodePiece {
  symbols::Binary* binary;
  const symbols::Symbol* symbol;
};

// The binaries of one side.
class Programs {
 public:
  // Only functions with one of `names` can be found later.
  Programs(const std::set<std::string>& paths, const std::set<std::string>& names);

  // The largest first. Where the definition has lines, other functions of the same name are left out.
  std::vector<CodePiece> pieces_of(const Definition& definition);

 private:
  std::deque<symbols::Binary> binaries_;
  std::multimap<std::string, std::pair<std::string, CodePiece>> pieces_;  // By name without template arguments.
};

using Renames = std::set<std::pair<std::string, std::string>>;

// `renames` has the base's and the head's name of each renamed function, without template arguments.
CodeChange compare_code(const std::vector<CodePiece>& base, const std::vector<CodePiece>& head, const Renames& renames);

}  // namespace whyslow::changes
