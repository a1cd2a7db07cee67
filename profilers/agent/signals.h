#pragma once

#include <cstddef>

// Keeps the timer's signal and its stack working, and hidden, whatever the program does with signals.
namespace whyslow::agent {

void install_timer_handler();
bool program_blocks_timer_signal();
// Lets the calling thread take the timer's signal, on `stack`.
void enter_signal_stack(void* stack, std::size_t bytes, bool blocked_by_creator);
void leave_signal_stack();

}  // namespace whyslow::agent
