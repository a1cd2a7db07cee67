#pragma once

#include "workflows/diagnose/explain/costs.h"
#include "workflows/diagnose/explain/function_changes.h"

namespace whyslow::explain {

// While the main thread sleeps and others run, one profile cannot tell pacing from polling, so it shares the time
// between them. Two sides can: a sleep that follows the others' work, and was not edited, polls for them. This gives
// the shared time to the sleep or to the others accordingly. A thread that spins has all of the time in one profile,
// and by the same test gives it to the others.
void settle_shared_sleeps(CostTables& tables, const FunctionChanges& functions);

}  // namespace whyslow::explain
