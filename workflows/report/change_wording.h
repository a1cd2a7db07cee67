#pragma once

#include <string>

#include "workflows/run_folder/result.h"

// A case's change, interval and verdict in words. Nothing here is escaped.
namespace whyslow {

// The verdict's name, or "changed" where the benchmark does not say which way is better. Empty without a verdict.
std::string_view verdict_word(const Case& entry);

// "36% slower", "49 times slower", "at least 3.1 times slower". Empty without an estimate.
std::string describe_change(const Case& entry);
// "33% to 39%", "0.4% slower to 0.6% faster". Empty without an interval.
std::string describe_interval(const Case& entry);
// The two above together.
std::string describe_estimate(const Case& entry);
// "regressed: 36% slower (33% to 39%), 8 runs a side"
std::string describe_verdict(const Case& entry);
// For tables, where positive is better: "-36%", or "49× slower". Both ends of an interval take one form.
std::string tabulate_change(const Case& entry);
std::string tabulate_interval(const Case& entry);

}  // namespace whyslow
