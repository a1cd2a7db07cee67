#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "workflows/build/builder.h"
#include "workflows/build/changes/matching.h"
#include "workflows/build/changes/patch.h"
#include "workflows/build/changes/profiled_code.h"

namespace whyslow::changes {

struct ChangedFile {
  FilePair files;
  std::vector<ChangedRun> runs;
  bool is_profiled = true;
};

// The source files of both sides that matter: the changed ones, the profiled ones, and others when asked for.
class Sources {
 public:
  Sources(const revisions::BuiltSide& base, const revisions::BuiltSide& head, const BothSides<ProfiledCode>& profiled);

  // Whether every difference in the profiled code's files is known.
  bool is_complete() const { return is_complete_; }
  const std::vector<std::string>& remarks() const { return remarks_; }
  // Changed files without samples that a very large change left no room for.
  std::size_t skipped_files() const { return skipped_files_; }
  const std::vector<ChangedFile>& changed() const { return changed_; }
  // Null where it was not read, or may not be what the program was built from.
  const SourceFile* file(Side side, const std::string& path) const;
  // Whether the file's counterpart on the other side is known.
  bool is_compared(const SourceFile& file) const { return !uncompared_.contains(&file); }
  const std::map<std::string, const SourceFile*>& files(Side side) const { return files_[side]; }

  // Reads further files of the head that have one of the words.
  void read_files_mentioning(const std::set<std::string>& words);

 private:
  void read_revisions(const revisions::BuiltSide& base, const revisions::BuiltSide& head,
                      const BothSides<ProfiledCode>& profiled);
  void read_prebuilt(const BothSides<ProfiledCode>& profiled);
  void read_pair(const std::string& base_path, const std::string& head_path);
  const SourceFile* add(Side side, const std::string& path, std::optional<std::string> text);
  std::optional<std::string> text_of(Side side, const std::string& path) const;

  BothSides<fs::path> roots_;
  std::deque<SourceFile> storage_;
  BothSides<std::map<std::string, const SourceFile*>> files_;
  std::vector<std::string> tracked_sources_;  // Of the head.
  std::set<const SourceFile*> uncompared_;
  std::vector<ChangedFile> changed_;
  std::vector<std::string> remarks_;
  std::size_t skipped_files_ = 0;
  bool is_complete_ = false;
};

}  // namespace whyslow::changes
