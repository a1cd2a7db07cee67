#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "workflows/diagnose/experiments/tree_diff.h"

namespace whyslow::diagnose {

// The words and brackets of each hunk, which show ties more cheaply than builds do. It knows no language's grammar: a
// tie that it misses costs a build, and one that it imagines makes an edit wider than it need be.
class HunkTokens {
 public:
  explicit HunkTokens(const Diff& diff);

  // Between the halves of a move or of a bracket, and between a name that comes, goes or gets other parameters and its
  // uses.
  std::vector<Tie> evident_ties() const;
  std::vector<Tie> ties_from_errors(const HunkSet& undone, std::string_view build_log) const;
  // The hunks outside `undone` that share most rare words with these, or else lie nearest to them.
  std::vector<std::size_t> related(const HunkSet& hunks, const HunkSet& undone) const;

 private:
  using Words = std::set<std::string_view>;
  struct Text {
    Words words;
    Words declared;
    std::vector<Words> lines;                   // The words of those that have enough to be recognised elsewhere.
    std::map<std::string_view, int> arguments;  // How many follow each name that is called or declared with some.
    int open_brackets = 0;
  };

  void read_file(std::size_t first_hunk, std::size_t side);
  void tie_names(std::size_t side, std::vector<Tie>& ties) const;
  void tie_signatures(std::vector<Tie>& ties) const;
  void tie_moves(std::vector<Tie>& ties) const;
  std::vector<std::size_t> nearest(const Words& words, const changes::Lines& place, const HunkSet& undone,
                                   bool among_undone) const;

  const Diff& diff_;
  std::vector<std::array<Text, 2>> texts_;       // By hunk, then side.
  std::array<Words, 2> in_files_;                // Of all the changed files.
  std::map<std::string_view, HunkSet> holders_;  // By word.
};

}  // namespace whyslow::diagnose
