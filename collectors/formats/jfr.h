#pragma once

#include <string_view>

#include "collectors/formats/reader.h"

// Flight Recorder files, from a JDK or from async-profiler.
namespace whyslow::formats {

bool is_jfr(std::string_view head);
void read_jfr(Reading& reading);

// Whether a thread that parks on an object of this class waits for a lock, and not for work or a condition.
bool is_java_lock(std::string_view class_name);

}  // namespace whyslow::formats
