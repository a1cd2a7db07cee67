#pragma once

#include <map>

#include "workflows/diagnose/bisect/commit_builds.h"
#include "workflows/measure/measure.h"

namespace whyslow::bisect {

// Two built commits, measured in full.
struct MeasuredPair {
  std::vector<revisions::BuiltSide> sides;
  std::vector<Workload> workloads;
  Measurement measurement;

  // The change of one case, if it is real. A timeout counts as slow.
  std::optional<double> real_change(size_t index) const;
};

// The case that is bisected, by fingerprints of titles.
struct Target {
  std::string workload;
  std::string entry;

  static Target of(const MeasuredPair& pair, size_t index);
};

// Every case, and the check that the sides run their own code.
MeasuredPair measure_ends(const revisions::Sides& ends, const Settings& settings, const fs::path& logs);

std::string describe_change(double change);

// Tests commits with real builds and processes.
class CommitRuns : public CommitTester {
 public:
  CommitRuns(CommitBuilds& builds, const Settings& settings, fs::path logs)
      : builds_(builds), settings_(settings), logs_(std::move(logs)) {}

  void aim_at(Target target) { target_ = std::move(target); }

  std::optional<Batch> sample(const CommitId& older, const CommitId& newer) override;
  std::optional<double> confirm(const CommitId& older, const CommitId& newer) override;
  void announce(const Span& span, bool has_change, size_t left) override;

  // What confirmed a step; after a resumption it is measured again.
  std::optional<MeasuredPair> measured(const Span& span);

 private:
  std::optional<MeasuredPair> plan(const CommitId& older, const CommitId& newer);
  std::optional<size_t> target_in(const Measurement& measurement) const;

  CommitBuilds& builds_;
  const Settings& settings_;
  fs::path logs_;
  Target target_;
  std::optional<MeasuredPair> sampled_;  // Warmed up, for further batches.
  int sampled_rounds_ = 0;
  std::map<std::pair<CommitId, CommitId>, MeasuredPair> confirmed_;
};

}  // namespace whyslow::bisect
