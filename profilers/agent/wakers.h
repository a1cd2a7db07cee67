#pragma once

namespace whyslow::agent {

// Tells whyslow that this thread reads or writes the descriptor, in case another waits at the other end of a pipe.
void note_user_of(int descriptor);

}  // namespace whyslow::agent
