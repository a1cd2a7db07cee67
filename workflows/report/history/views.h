#pragma once

#include "workflows/store/history/trends.h"

// The three forms of `history show`.
namespace whyslow::history {

std::string trends_text(const Trends& trends);
std::string trends_json(const Trends& trends);
// One file, with no script.
std::string trends_page(const Trends& trends);

// The wording that the text and the page share. Nothing here is escaped.
std::string describe_extent(const Trends& trends);
std::string describe_machine_of(const Series& series);
// "regressed: 412 ms -> 561 ms (-36%) in 3f2a1c9..77e0b1d"
std::string describe_step(const Trends& trends, const Series& series, const Change& change);
// A new workload and failures; empty when there are none.
std::string describe_state(const Trends& trends, const Series& series);

}  // namespace whyslow::history
