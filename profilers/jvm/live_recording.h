#pragma once

#include <set>

#include "profilers/jvm/attach.h"
#include "profilers/jvm/recorder.h"

namespace whyslow::jvm {

// Flight Recorder in a JVM that is already running. A process of its own stops the recording and removes its files
// when this object ends, or when whyslow is killed.
class LiveRecording {
 public:
  // Throws Failure where the JVM cannot record.
  LiveRecording(pid_t pid, const profilers::Request& request);

  // Stops recording. The JVM may have ended.
  JvmProfiles collect(const profilers::Excerpt& excerpt);
  // What the JVM itself removes only when it ends in order.
  std::set<fs::path> files_of_jvm() const;

 private:
  struct Guard {
    ~Guard();
    Descriptor lifeline;
    pid_t pid = 0;
  };
  void start_guard(const std::vector<std::string>& last_commands);

  const profilers::Request& request_;
  pid_t pid_;
  Attachment jvm_;
  fs::path folder_, repository_;  // As the JVM knows them.
  std::string stop_command_;
  Guard guard_;
};

}  // namespace whyslow::jvm
