#pragma once

#include <span>
#include <string>
#include <string_view>

#include "collectors/formats/formats.h"
#include "collectors/formats/input.h"

// A format is two functions, and a line in the table of formats.cpp:
//   bool is_NAME(std::string_view head);  // Gets the first kHeadBytes of the content, or all of a shorter file.
//   void read_NAME(Reading& reading);     // Replaces reading.profile with one of its own sample types, and fills it.
// The caller chooses among those types and applies the filters, which find a thread by its label.
namespace whyslow::formats {

inline constexpr std::size_t kHeadBytes = 128 << 10;

// A reader sets this label only when options.thread is given, because ids would keep equal samples apart.
inline constexpr std::string_view kThreadIdLabel = "tid";

// The work on one file.
class Reading : public ProfileFile {
 public:
  Reading(Input& from, const ReadOptions& asked) : input(from), options(asked) {}

  // As Profile::add, but it honours options.keep_order and the limit on the call tree's size.
  void add(Sample sample, std::span<const double> values);
  void add(Sample sample, double value) { add(sample, {&value, 1}); }
  // Fails if a stack of this many frames is past the limit.
  void check_depth(std::size_t frames) const;
  // A frame of which only the name is known.
  FrameId frame_named(std::string_view function);

  // Counts the line just read as one that could not be understood.
  void skip_line();
  void note_skipped_lines();
  // For a last line that would read as whole if its number had lost digits.
  void check_line_end();

  Input& input;
  const ReadOptions& options;

 private:
  std::vector<FrameId> frame_by_name_;  // By StringId.
  std::uint64_t skipped_lines_ = 0;
  std::uint64_t first_skipped_line_ = 0;
  std::uint64_t runs_ = 0;  // Of equal samples, with options.keep_order.
  Sample last_sample_;
  LabelsId last_run_labels_{};
};

// For readers that meet stacks before names. Copies the call tree of `numbered`, whose frames are only numbers, and
// returns the new StackId for each old one. `frames_for` gives the frames that a number stands for.
template <typename FramesFor>
std::vector<StackId> copy_stacks(const Profile& numbered, Profile& named, FramesFor frames_for) {
  std::vector<StackId> stacks(numbered.stack_count());
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = numbered.node(static_cast<StackId>(id));
    stacks[id] = stacks[index(node.parent)];
    for (const FrameId frame : frames_for(node.frame)) stacks[id] = named.push(stacks[id], frame);
  }
  return stacks;
}

// Takes a line off `rest`, the unread end of `head`. One that the head's own end may have cut comes back empty.
std::string_view take_whole_line(std::string_view& rest, std::string_view head);
// The first few dozen lines that are neither blank nor start with "# ".
std::vector<std::string_view> first_lines(std::string_view head);

// Which of a file's sample types or events the user means by `wanted`: "cycles" also finds "cycles:u".
bool names_type(std::string_view wanted, std::string_view type);
[[noreturn]] void fail_unknown_type(const Reading& reading, std::span<const std::string> present);

bool is_folded(std::string_view head);
void read_folded(Reading& reading);
bool is_pprof(std::string_view head);
void read_pprof(Reading& reading);
bool is_perf_script(std::string_view head);
void read_perf_script(Reading& reading);
bool is_perf_data(std::string_view head);
void read_perf_data(Reading& reading);
bool is_gperftools_cpu(std::string_view head);
void read_gperftools_cpu(Reading& reading);
bool is_gperftools_heap(std::string_view head);
void read_gperftools_heap(Reading& reading);
bool is_gperftools_contention(std::string_view head);
void read_gperftools_contention(Reading& reading);
bool is_go_counts(std::string_view head);
void read_go_counts(Reading& reading);
bool is_speedscope(std::string_view head);
void read_speedscope(Reading& reading);
bool is_cpuprofile(std::string_view head);
void read_cpuprofile(Reading& reading);

}  // namespace whyslow::formats
