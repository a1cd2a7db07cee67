#pragma once

#include <functional>

#include "support/files.h"
#include "workflows/diagnose/bisect/commit_search.h"

namespace whyslow::bisect {

// Keeps a tester's answers in a file. The search is deterministic, so giving them again in order resumes it.
class SavedSteps : public CommitTester {
 public:
  // With an empty path nothing is kept.
  SavedSteps(CommitTester& tester, fs::path file);

  std::optional<Batch> sample(const CommitId& older, const CommitId& newer) override;
  std::optional<double> confirm(const CommitId& older, const CommitId& newer) override;
  void announce(const Span& span, bool has_change, size_t left) override { tester_.announce(span, has_change, left); }

  // Any other answer that the search depends on. `question` and the answer are one line each, without tabs.
  std::string remember(const std::string& question, const std::function<std::string()>& answer);

  bool is_resuming() const { return next_ < lines_.size(); }
  // After the last step, so that the next bisection measures afresh.
  void discard() const;

 private:
  CommitTester& tester_;
  fs::path file_;
  std::vector<std::string> lines_;
  size_t next_ = 0;
};

}  // namespace whyslow::bisect
