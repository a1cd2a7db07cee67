#pragma once

// Follows the program through exec, exit and the unloading of code.
namespace whyslow::agent {

// Keeps what a child needs to load the agent, in case the program clears its environment. Returns the ring's path.
const char* remember_environment();

}  // namespace whyslow::agent
