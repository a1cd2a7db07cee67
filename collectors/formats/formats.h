#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"

// Profile files: reading any known format, and writing folded stacks, pprof and speedscope.
namespace whyslow::formats {

struct ReadOptions {
  // The sample type or event that becomes the default type. Of several perf events, only this one is read.
  std::string sample_type;
  // RE2 patterns, which may match any part of a name.
  std::string thread;  // Keeps the samples of these threads. A thread's id works too.
  std::string focus;   // Keeps the samples with such a function on their stack.
  std::string ignore;  // Drops the samples with such a function on their stack.
  // For profiles that hold only addresses: programs, libraries, or folders of them, to use in place of those named.
  std::vector<std::filesystem::path> binaries;
  // Merges equal samples only where they follow each other, so that Profile::samples() is in the file's order.
  bool keep_order = false;
};

struct ProfileFile {
  Profile profile;
  std::string_view format;         // "folded", "perf script", "pprof", ...
  bool two_columns = false;        // Folded stacks with two counts: type 0 is before, type 1 is after.
  std::vector<std::string> notes;  // For the user: what was skipped, lost or left out.
};

// Recognises the format by content, gzipped or not. "-" is standard input. Throws Failure.
ProfileFile read_profile(const std::filesystem::path& path, const ReadOptions& options = {});
// The same for bytes in memory. `name` stands for them in messages.
ProfileFile parse_profile(std::string_view bytes, std::string name, const ReadOptions& options = {});

// The default sample type, one line for each stack of function names, sorted. Nanoseconds and bytes are whole numbers.
std::string to_folded(const Profile& profile);
// The same in pieces, since the text can be many times the size of the profile.
void write_folded(const Profile& profile, const std::function<void(std::string_view)>& write);
// Gzipped. Every sample type, label, frame field and fractional value reads back as it was written, except that
// fractional seconds, milliseconds and microseconds become nanoseconds.
std::string to_pprof(const Profile& profile);
// The default sample type, as one sampled profile.
std::string to_speedscope(const Profile& profile, std::string_view title);

// What stands for the stack of a sample that has none.
inline constexpr std::string_view kNoStack = "[no stack]";
// The module of a frame that is a thread's name, as at the root of the stacks that perf recorded.
inline constexpr std::string_view kThreadModule = "[thread]";

}  // namespace whyslow::formats
