#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profilers/jvm/accounting.h"
#include "profilers/recording/request.h"
#include "support/temporary_folder.h"

namespace whyslow::jvm {

inline constexpr int kRecordedDepth = 2048;  // The most that HotSpot allows.

// Options that make a JVM's samples exact, should it be recorded.
std::vector<std::string> options_for_sampling();
// The text of a .jfc file. `expected_ns` is how long the recording is likely to be, or 0.
std::string recorder_settings(const profilers::Request& request, double expected_ns);
// Makes a recording from the folder of chunks that a killed JVM leaves.
void join_chunks(const fs::path& chunks, const fs::path& recording);

// A stretch of a run in which a server's client did the same. Times are on CLOCK_MONOTONIC.
struct ClientStretch {
  std::uint64_t start = 0, end = 0;
  double waiting = 0;  // The part of the time in which it waited for the server.
  std::string phase;
};

// The part of a running JVM's recording that counts.
struct Excerpt {
  std::uint64_t start = 0, end = 0;
  std::optional<std::vector<ClientStretch>> client;  // Only for a server.
};

// With only the kinds that were asked for. They are unavailable where the recording cannot be read.
Accounts account_for_recording(const fs::path& recording, const profilers::Request& request, Sources& sources,
                               const std::optional<Excerpt>& excerpt = {});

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
  std::vector<fs::path> gather_recordings() const;

  const profilers::Request& request_;
  TemporaryFolder folder_;
};

// Captures that say why there is no profile.
Captures unavailable(const std::set<ProfileKind>& kinds, const std::string& reason);

}  // namespace whyslow::jvm
