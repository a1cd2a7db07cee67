#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whyslow::explain {

// The size of a value in a profile's unit: "412 ms", "1.50 MB", "37 samples".
std::string amount(double value, std::string_view unit);
// "412 ms more" or "412 ms less".
std::string more_or_less(double delta, std::string_view unit);
// "2.10 M more allocations" or "2.10 M fewer allocations".
std::string more_or_fewer(double delta, std::string_view thing);
// "ns/op", "bytes/op", "samples/op"
std::string unit_per_operation(std::string_view unit);
// "a", "a and b", "a, b and c"
std::string listed(const std::vector<std::string>& items);

}  // namespace whyslow::explain
