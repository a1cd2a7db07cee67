#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profilers/jvm/jvm_profiles.h"
#include "profilers/recording/excerpt.h"
#include "profilers/recording/request.h"
#include "support/temporary_folder.h"

namespace whyslow::jvm {

inline constexpr int kRecordedDepth = 2048;  // The most that HotSpot allows.

// Options that make a JVM's samples exact, should it be recorded.
std::vector<std::string> options_for_sampling();
// The text of a .jfc file.
std::string recorder_settings(const profilers::Request& request);
// Makes a recording from the folder of chunks that a killed JVM leaves.
void join_chunks(const fs::path& chunks, const fs::path& recording);

// With only the kinds that were asked for. They are unavailable where the recording cannot be read.
JvmProfiles read_recording(const fs::path& recording, const profilers::Request& request, SourceFinder& sources,
                           const std::optional<profilers::Excerpt>& excerpt = {},
                           const launch::Activity& activity = {});

// Flight Recorder for the JVMs of one run.
class FlightRecorder {
 public:
  explicit FlightRecorder(const profilers::Request& request);

  // Each JVM that gets these leaves a recording of its own, also if it is killed.
  std::vector<std::string> jvm_options() const;

  // After the run: the profiles of each JVM, in order of their start, with only the kinds that were asked for. Empty
  // where no JVM ran. Copies the recordings to the request's keep_folder. The run's activity tells short blocking calls
  // from waits for a processor.
  std::vector<JvmProfiles> collect(const launch::Activity& activity) const;

 private:
  std::vector<fs::path> gather_recordings() const;

  const profilers::Request& request_;
  TemporaryFolder folder_;
};

// Captures that say why there is no profile.
Captures unavailable(const std::set<ProfileKind>& kinds, const std::string& reason);

}  // namespace whyslow::jvm
