#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "workflows/changes/matching.h"
#include "workflows/changes/patch.h"
#include "workflows/changes/profiled_code.h"
#include "workflows/revisions/sides.h"

namespace whyslow::changes {

struct ChangedFile {
  FilePair files;
  std::vector<ChangedRun> runs;
  bool is_profiled = true;
};

// The source files of both sides that matter: the changed ones, the profiled ones, and others when asked for.
class Sources {
 public:
  Sources(const revisions::Side& base, const revisions::Side& head, const Both<ProfiledCode>& profiled);

  // Whether every difference in the profiled code's files is known.
  bool is_complete() const { return is_complete_; }
  const std::vector<std::string>& remarks() const { return remarks_; }
  // Changed files without samples that a very large change left no room for.
  std::size_t skipped_files() const { return skipped_files_; }
  const std::vector<ChangedFile>& changed() const { return changed_; }
  // Null where it was not read, or may not be what the program was built from.
  const SourceFile* file(Which side, const std::string& path) const;
  // The file of a function that a profile names; for Java it follows from the name.
  const SourceFile* file_of(Which side, const ProfiledFunction& function) const;
  // Whether the file's counterpart on the other side is known.
  bool is_compared(const SourceFile& file) const { return !uncompared_.contains(&file); }
  const std::map<std::string, const SourceFile*>& files(Which side) const { return files_[side]; }

  // Reads further files of the head that have one of the words.
  void read_files_mentioning(const std::set<std::string>& words);

 private:
  void read_revisions(const revisions::Side& base, const revisions::Side& head, const Both<ProfiledCode>& profiled);
  void read_prebuilt(const Both<ProfiledCode>& profiled);
  void read_pair(const std::string& base_path, const std::string& head_path);
  const SourceFile* add(Which side, const std::string& path, std::optional<std::string> text);
  std::optional<std::string> text_of(Which side, const std::string& path) const;
  std::string path_of(Which side, const ProfiledFunction& function) const;

  Both<fs::path> roots_;
  std::deque<SourceFile> storage_;
  Both<std::map<std::string, const SourceFile*>> files_;
  Both<std::multimap<std::string, std::string>> tracked_by_name_;  // Source files by their last component.
  std::set<const SourceFile*> uncompared_;
  std::vector<ChangedFile> changed_;
  std::vector<std::string> remarks_;
  std::size_t skipped_files_ = 0;
  bool is_complete_ = false;
};

}  // namespace whyslow::changes
