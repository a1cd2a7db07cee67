#pragma once

#include <cstdint>

// Field numbers of the messages in pprof's profile.proto.
namespace whyslow::formats::pprof {

namespace profile {
enum : std::uint32_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  drop_frames,
  keep_frames,
  default_sample_type = 14
};
}
namespace value_type {
enum : std::uint32_t { type = 1, unit };
}
namespace sample {
// exact_value is whyslow's own field, which other readers skip: the doubles of which `value` holds the rounding.
enum : std::uint32_t { location_id = 1, value, label, exact_value = 1000 };
}  // namespace sample
namespace label {
enum : std::uint32_t { key = 1, text, number, unit };
}
namespace mapping {
enum : std::uint32_t {
  id = 1,
  memory_start,
  memory_limit,
  file_offset,
  filename,
  build_id,
  has_functions,
  has_filenames,
  has_line_numbers,
  has_inline_frames
};
}
namespace location {
enum : std::uint32_t { id = 1, mapping_id, address, line };
}
namespace line {
enum : std::uint32_t { function_id = 1, number };
}
namespace function {
enum : std::uint32_t { id = 1, name, system_name, filename, start_line };
}

}  // namespace whyslow::formats::pprof
