#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::runtimes {

// Reads what Python's faulthandler prints. That has only a function's own name, so its class and its first line come
// from the source file.
class TracebackReader {
 public:
  StackId read(std::string_view traceback, Profile& profile);

 private:
  const std::vector<std::string>& lines_of(const std::string& file);
  Frame frame_of(const std::string& file, std::uint32_t line, std::string name, Profile& profile);

  std::map<std::string, std::vector<std::string>> sources_;
  absl::flat_hash_map<std::string, FrameId> frames_;
};

}  // namespace whyslow::runtimes
