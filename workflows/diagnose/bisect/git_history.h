#pragma once

#include "workflows/build/repository.h"
#include "workflows/diagnose/bisect/commit_search.h"

namespace whyslow::bisect {

// Stands for the uncommitted changes, as a child of HEAD.
inline constexpr std::string_view kUncommitted = "uncommitted";

class GitHistory : public History {
 public:
  explicit GitHistory(const revisions::Repository& repository)
      : repository_(repository), head_(repository.resolve("HEAD").hash) {}

  std::vector<CommitId> path(const CommitId& older, const CommitId& newer) const override;
  std::vector<Span> branches(const CommitId& parent, const CommitId& commit) const override;

 private:
  const revisions::Repository& repository_;
  CommitId head_;
};

}  // namespace whyslow::bisect
