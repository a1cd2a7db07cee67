#include "workflows/build/source_diff.h"

#include <fmt/core.h>

namespace whyslow::revisions {

std::string source_diff(const BuiltSide& base, const BuiltSide& head, int context_lines) {
  // Away from the user's files, whose .gitattributes may call a source file binary.
  const std::string diff =
      head.repository->run({.arguments = {"-c", "diff.suppressBlankEmpty=false", "diff-tree", "-p", "-M", "--histogram",
                                          fmt::format("-U{}", context_lines), base.tree, head.tree},
                            .work_tree = head.repository->scratch()});
  return diff.empty() ? diff : diff + '\n';
}

std::vector<std::string> changed_files(const BuiltSide& base, const BuiltSide& head) {
  if (base.tree == head.tree) return {};
  auto files = records(head.repository->git({"diff-tree", "-r", "-z", "--name-only", base.tree, head.tree}));
  std::erase_if(files, is_suite_file);
  return files;
}

}  // namespace whyslow::revisions
