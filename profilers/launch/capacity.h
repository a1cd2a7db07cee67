#pragma once

// What the machine, and the control groups that whyslow runs in, have to give.
namespace whyslow::launch {

// In processors; infinite without a quota.
double processor_quota();
double available_memory_bytes();
// The time that the processors which whyslow may use have been idle, in steps of 10 ms each.
double idle_processor_ns();
int usable_processors();

}  // namespace whyslow::launch
