#pragma once

#include <string>

#include "model/result.h"

// A case's change, interval and verdict in words. Nothing here is escaped.
namespace whyslow {

// The verdict's name; "changed" where the benchmark does not say which way is better; "base only", "head only" or
// "skipped" where there was nothing to compare. Empty without a verdict.
std::string_view verdict_word(const Case& entry);

// Whether the score is a time or a rate.
bool is_speed(const Case& entry);
// The logarithm of the factor by which the head is worse. Infinite where a side is 0, and 0 without an estimate.
double log_worsening(const Case& entry);

// "36% slower", "49 times slower", "at least 3.1 times slower", "up from 0 to 640 kB". Empty without an estimate.
std::string describe_change(const Case& entry);
// "33% to 39%", "0.4% slower to 0.6% faster". Empty without an interval.
std::string describe_interval(const Case& entry);
// The two above together.
std::string describe_estimate(const Case& entry);
// "regressed: 36% slower (33% to 39%), 8 runs a side"
std::string describe_verdict(const Case& entry);
// For tables, where a plus means more cost, as in findings: "+36%", or "49× slower". A throughput has words, not signs.
// Both ends of an interval take one form.
std::string tabulate_change(const Case& entry);
std::string tabulate_interval(const Case& entry);

}  // namespace whyslow
