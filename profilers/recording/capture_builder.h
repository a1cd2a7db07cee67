#pragma once

#include "collectors/profile/capture.h"
#include "profilers/recording/target.h"

namespace whyslow::profilers {

// A profile while it is being collected, when its frames are still addresses.
class CaptureBuilder {
 public:
  CaptureBuilder(Target& observed, std::vector<SampleType> types) : target(observed), profile(std::move(types)) {}

  // Counts the observation, and gives the place for its values.
  Sample place(const Observation& seen);
  LabelsId labels_for(pid_t pid, pid_t tid, std::uint64_t time);
  Sample below(Sample sample, std::string_view marker);
  Sample labelled(Sample sample, std::string_view key, std::string_view value);
  // Gives functions for addresses, and notes debug information that could not be used.
  unwind::AddressBook::Named name(const Profile& with_addresses);

  Target& target;
  Profile profile;
  CaptureQuality quality;
};

}  // namespace whyslow::profilers
