#pragma once

#include <string>
#include <string_view>

#include "model/result.h"

// result.json, as docs/result.schema.json describes it.
namespace whyslow {

// Raised only when a field changes its meaning or goes. A reader ignores fields that it does not know.
inline constexpr int kResultSchema = 1;

// Invalid UTF-8 becomes U+FFFD, and a number that is not finite becomes null.
std::string to_json(const Result& result);

// Throws a Failure that names `source` and the place, if the text is damaged or from a newer whyslow.
Result parse_result(std::string_view json, std::string_view source);

}  // namespace whyslow
