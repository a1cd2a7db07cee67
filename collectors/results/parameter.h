#pragma once

#include <string>
#include <string_view>

namespace whyslow::results {

// One text for all the ways in which a spreadsheet saves a parameter's value: "TRUE" and "true"; "1000", "1 000",
// "1,000" and "1.00E+03"; "0.5" and "0,5". Two values that differ may share it, so compare the exact ones first.
std::string canonical_parameter(std::string_view value);

}  // namespace whyslow::results
