#pragma once

#include <vector>

#include "model/result.h"
#include "support/failure.h"

namespace whyslow {

// Says what each judged case would trip, and keeps `trips_gate` where one of those is chosen. It can be applied again.
Result with_gate(Result result, const std::vector<Gate>& chosen);

// Which kind of result a case's own score is.
Gate gate_of_score(const Case& entry);

// 1 when the gate is on and trips, else 3 when a case failed, else 0.
// Says on standard error what the gate does.
ExitStatus exit_status_of(const Result& result, bool fail_on_regression);

}  // namespace whyslow
