#pragma once

#include <span>
#include <string>
#include <vector>

#include "collectors/formats/reader.h"

namespace whyslow::formats::pprof {

// A pprof file can name frames that are to be dropped with all that they call, such as its allocator's. For each
// location, this gives the place of the first such frame, or else the number of its frames.
std::vector<std::size_t> first_dropped_frames(Reading& reading, std::span<const std::vector<FrameId>> locations,
                                              const std::string& drop_frames, const std::string& keep_frames);

}  // namespace whyslow::formats::pprof
