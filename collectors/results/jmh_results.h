#pragma once

#include <string>
#include <string_view>

#include "collectors/results/results.h"

// What JMH's three formats share.
namespace whyslow::results::jmh {

// "Bench.join" for "org.sample.Bench.join". The console table shortens packages in a way that depends on the other
// rows.
std::string_view without_package(std::string_view benchmark);

// After normalise().
bool is_score_unit(std::string_view unit);

// Names a score. `label` is "BENCHMARK" or "BENCHMARK:METRIC"; `mode` is thrpt, avgt, sample or ss.
void name_score(Score& score, std::string_view label, std::string_view mode);

}  // namespace whyslow::results::jmh
