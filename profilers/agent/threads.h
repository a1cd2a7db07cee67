#pragma once

namespace whyslow::agent {

void start_main_thread();
void restart_thread_after_fork();

// The calling thread's exact allocation totals: takes a free set, and gives it back for another thread to add to.
void take_allocation_totals();
void return_allocation_totals();
// So that its next allocation takes a set again.
void forget_allocation_totals();

}  // namespace whyslow::agent
