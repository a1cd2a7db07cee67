#pragma once

namespace whyslow::commands {

// Asks the kernel to back the next 64 MiB of the heap with huge pages. Reading a small profile otherwise spends a
// fifth of its time in page faults. Only the first call does anything.
void prefer_huge_pages();

}  // namespace whyslow::commands
