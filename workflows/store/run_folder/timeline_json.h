#pragma once

#include <string>
#include <string_view>

#include "collectors/profile/capture.h"

// KIND.timeline.json. It carries its own stacks, since ids do not survive the trip through pprof.
namespace whyslow {

std::string timeline_to_json(const Capture& capture);

// Fills capture.timeline with spans that refer to capture.profile.
void parse_timeline(std::string_view json, std::string_view source, Capture& capture);

}  // namespace whyslow
