#pragma once

#include "collectors/formats/perf_file.h"

// The layout of samples, which each event's sample_type sets. See perf_event_open(2).
namespace whyslow::formats::perf {

struct SampleFields {
  std::size_t event = 0;
  std::uint64_t ip = 0;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint64_t time = 0;
  std::uint64_t period = 0;
  std::string_view call_chain;      // Addresses and PERF_CONTEXT marks, leaf first.
  std::string_view user_registers;  // Empty for a kernel thread or a 32-bit process.
  std::string_view user_stack;
};

SampleFields parse_sample(const File& file, std::string_view body);

// Of a record of any type; 0 where it has none.
std::uint64_t time_of(const File& file, const Record& record);

}  // namespace whyslow::formats::perf
