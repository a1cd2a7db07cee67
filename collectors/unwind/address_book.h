#pragma once

#include <absl/container/flat_hash_map.h>

#include <future>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "collectors/profile/profile.h"
#include "collectors/unwind/unwinder.h"

namespace whyslow::unwind {

// Lets profiles hold addresses while they are collected, and names each distinct address once, at the end. Until
// then a frame without a function stands for an entry of this book. The modules must outlive it.
class AddressBook {
 public:
  // Adds `innermost_first` below `parent`.
  StackId push(Profile& profile, StackId parent, std::span<const Location> innermost_first);
  // A stack that is not complete gets the root [truncated].
  StackId push(Profile& profile, const CallStack& stack);

  // Starts to read the symbols of new addresses on another thread, unless it is still busy, so that `name` is quicker.
  // Of the files that might be overwritten meanwhile, it reads only `running_program`.
  void read_symbols_ahead(const std::string& running_program);

  struct Named {
    Profile profile;
    std::vector<StackId> stacks;  // By the ids of the profile that held addresses.
    std::vector<LabelsId> labels;
    std::set<std::string> notes;  // On debug information that could not be used.
    Sample operator()(Sample sample) const { return {stacks[index(sample.stack)], labels[index(sample.labels)]}; }
  };
  // The same profile with functions, inlined calls and lines. Code without a name becomes "[libfoo.so]".
  Named name(const Profile& with_addresses);

 private:
  void resolve_new_entries();

  std::vector<Location> entries_;
  std::vector<symbols::InlineChain> chains_;
  absl::flat_hash_map<std::pair<Module*, std::uint64_t>, std::uint32_t> entry_numbers_;
  std::set<std::string> shortfalls_;
  std::size_t entries_read_ahead_ = 0;
  std::future<void> reading_ahead_;
};

// The frames for one address, outermost first.
std::vector<FrameId> frames_for(Profile& profile, const Module* module, const symbols::InlineChain& chain);

// A frame that is not a function, such as "[kernel]".
StackId push_marker(Profile& profile, StackId parent, std::string_view name, std::string_view module = {});

}  // namespace whyslow::unwind
