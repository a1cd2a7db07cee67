#pragma once

// In a process of CPython 3.9 or later, adds the interpreter's own traceback to the samples. Elsewhere these do
// nothing.
namespace whyslow::agent {

bool is_python();

// For the sample that this thread emits next. Safe in a signal handler.
void emit_traceback();

// Python signals a condition variable whenever it gives up or takes its global lock, which it does around every wait.
void emit_traceback_after_wait();

}  // namespace whyslow::agent
