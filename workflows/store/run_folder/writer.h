#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "support/files.h"

namespace whyslow {

struct Result;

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
  // For a large file: `produce` hands over its content piece by piece.
  using Append = std::function<void(std::string_view)>;
  void write_in_pieces(const fs::path& relative, const std::function<void(const Append&)>& produce) const;

  // Puts the files in place and removes those of the previous run. If the saved result has a failed case, the last
  // good results are kept in previous-run/.
  void commit(const Result& saved);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace whyslow
