#pragma once

namespace whyslow::commands {

// Asks the kernel to back the next few megabytes of the heap with huge pages. Reading a small profile otherwise spends
// a quarter of its time in page faults. More would be slower in a virtual machine that gives free huge pages back to
// its host. Only the first call does anything.
void prefer_huge_pages();

}  // namespace whyslow::commands
