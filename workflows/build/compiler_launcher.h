#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/build/build_trace.h"
#include "workflows/build/compilation.h"

// The user's ccache or sccache, asked where whyslow's own object cache misses.
//
// Their own keys can give a stale object: ccache's direct mode misses a new header that hides another, and sccache
// ignores line numbers and the folder. So the source is first preprocessed under the trace, and a digest of the result
// and of all that was read is added to their key. Then no setting of theirs can make two compilations share an object.
namespace whyslow::revisions {

// The value of CCACHE_DISABLE that whyslow sets for a build, and takes back for a launched compilation.
inline constexpr std::string_view kCcacheHeldBack = "whyslow";

class LaunchedCompilation {
 public:
  // Empty unless the build named ccache or sccache, and the preprocessor will show all that the compiler reads.
  // `trace_file` is the job's own; other temporary files go beside it.
  static std::optional<LaunchedCompilation> of(const Compilation& compilation, const fs::path& trace_file);

  Compilation preprocessor() const;
  // After the preprocessor has run: its output. Empty where the source leads the compiler to further files.
  std::optional<std::string> take_preprocessed(const std::vector<Access>& accesses) const;
  // It runs outside the trace.
  Compilation launcher(const std::string& digest) const;
  // The trace, with what it would have shown of the launcher: the assembler and the outputs.
  std::vector<Access> accesses() const;

 private:
  fs::path preprocessed_file() const { return trace_file_.string() + ".i"; }

  Compilation compilation_;
  std::string launcher_;
  fs::path trace_file_;
  std::vector<std::string> preprocessor_arguments_;
  std::vector<Access> untraced_;
};

}  // namespace whyslow::revisions
