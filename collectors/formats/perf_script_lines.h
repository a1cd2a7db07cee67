#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The two kinds of line in the output of `perf script`. Which fields they have depends on perf's version and options.
namespace whyslow::formats::perf_script {

// "COMM PID/TID [CPU] TIME: PERIOD EVENT: REST"
struct SampleLine {
  std::string_view thread;
  std::string_view thread_id;
  std::string_view time;  // In seconds.
  std::optional<std::uint64_t> period;
  std::string_view event;
  std::string_view rest;    // A tracepoint's fields, and the one frame of a recording without stacks.
  bool is_certain = false;  // It has a time or an event, and not only a name and a number.
};
std::optional<SampleLine> parse_sample_line(std::string_view line);

// "ADDRESS SYMBOL+OFFSET (MODULE)"
struct FrameLine {
  std::string_view symbol;
  std::string_view module;
  bool in_kernel = false;
};
std::optional<FrameLine> parse_frame_line(std::string_view line);

// The part of SampleLine::rest that may be a frame.
std::string_view frame_text_in(std::string_view rest);

// The instruction or the registers, which follow a sample's stack on a line of their own.
bool is_machine_state(std::string_view line);

}  // namespace whyslow::formats::perf_script
