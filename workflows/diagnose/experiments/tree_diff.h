#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "workflows/build/changes/changes.h"
#include "workflows/build/changes/source_file.h"
#include "workflows/build/repository.h"
#include "workflows/diagnose/experiments/ties.h"

namespace whyslow::diagnose {

// The hunks between two git trees, in files of any kind, and the trees that have some of them undone.
class Diff {
 public:
  struct Version {
    std::string path;
    std::string mode;  // "000000" where the file does not exist.
    std::string object;
    std::unique_ptr<changes::SourceFile> source;  // Null for a binary file.
  };
  struct Hunk {
    std::size_t file = 0;
    std::array<changes::Lines, 2> lines;  // In the base and the head.
    // It makes, deletes, renames or replaces the file. The lines that differ in a renamed file are hunks of their own.
    bool is_whole_file = false;
  };

  Diff(const revisions::Repository& repository, std::string base_tree, std::string head_tree);

  const std::vector<Hunk>& hunks() const { return hunks_; }
  const Version& version(const Hunk& hunk, std::size_t side) const { return files_[hunk.file][side]; }
  // Where it lies in the head, or else lay in the base.
  const std::string& path_of(const Hunk& hunk) const { return files_[hunk.file][1].path; }

  std::string tree_without(const HunkSet& undone) const;
  // Where each hunk lies in that tree.
  std::vector<changes::Lines> places_without(const HunkSet& undone) const;
  // What `git apply` takes at the head to get a tree.
  std::string patch_to(const std::string& tree) const;
  std::string patch_undoing(const HunkSet& undone) const { return patch_to(tree_without(undone)); }
  // Another tree with a patch applied, or with these hunks undone. Empty where it has other lines there.
  std::optional<std::string> tree_with_patch(const std::string& tree, const std::string& patch) const;
  std::optional<std::string> undone_in(const std::string& tree, const HunkSet& undone) const {
    return tree_with_patch(tree, patch_undoing(undone));
  }
  // `tree` with the text at the end of one file. Empty where it has no such file.
  std::string tree_with_appended(const std::string& tree, const std::string& path, std::string_view text) const;

 private:
  void read_texts();
  std::string write_blob(const std::string& text) const;
  std::string edit_tree(const std::string& tree, const std::string& entries) const;

  const revisions::Repository& repository_;
  std::string base_tree_;
  std::string head_tree_;
  std::vector<std::array<Version, 2>> files_;
  std::vector<Hunk> hunks_;                       // By file, then by line.
  mutable std::map<HunkSet, std::string> trees_;  // Each takes several calls of git.
};

}  // namespace whyslow::diagnose
