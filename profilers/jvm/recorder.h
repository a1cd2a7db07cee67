#pragma once

#include <string>
#include <vector>

#include "profilers/jvm/accounting.h"
#include "profilers/recording/request.h"
#include "support/temporary_folder.h"

namespace whyslow::jvm {

// Flight Recorder for the JVMs of one run.
class FlightRecorder {
 public:
  // `expected_ns` is how long a JVM is likely to run, or 0.
  FlightRecorder(const profilers::Request& request, double expected_ns);

  // Each JVM that gets these leaves a recording of its own, also if it is killed.
  std::vector<std::string> jvm_options() const;

  // After the run: the accounts of each JVM, in order of their start, with only the kinds that were asked for. Empty
  // where no JVM ran. Copies the recordings to the request's keep_folder.
  std::vector<Accounts> collect() const;

 private:
  double sampling_period_ns() const;
  std::vector<fs::path> gather_recordings() const;
  Accounts account_for_recording(const fs::path& recording, Sources& sources) const;

  const profilers::Request& request_;
  TemporaryFolder folder_;
};

// Captures that say why there is no profile.
Captures unavailable(const std::set<ProfileKind>& kinds, const std::string& reason);

}  // namespace whyslow::jvm
