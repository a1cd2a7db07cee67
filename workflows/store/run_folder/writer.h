#pragma once

#include <memory>
#include <string_view>

#include "support/files.h"

namespace whyslow {

inline constexpr const char* kUnfinishedFolder = "unfinished-run";

// Fills the folder given with -o. Files gather in its subfolder unfinished-run/, and replace the previous run's only at
// commit(). After an exception or a kill they stay there, so a path given in an error message remains valid.
class RunFolderWriter {
 public:
  // Open it before any work. Throws if the folder cannot be written, is in use by another run, or holds somebody
  // else's file under a name that a run needs.
  explicit RunFolderWriter(const fs::path& folder);
  ~RunFolderWriter();

  // As the user gave it. After commit(), a file is at folder() / relative.
  const fs::path& folder() const;

  // For logs, under any names; it exists. At commit() it becomes folder() / "logs".
  fs::path logs() const;

  // May be called from several threads.
  void write(const fs::path& relative, std::string_view content) const;

  // Puts the files in place and removes those of the previous run. If result.json reports a failed case, the last good
  // results are kept in previous-run/.
  void commit();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace whyslow
