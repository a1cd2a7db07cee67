#pragma once

#include <map>
#include <string>

namespace whyslow {

// Those that this process may run on.
int usable_cpus();

// "cpu", "cores", "memory", "architecture", "kernel", "system"; nothing that names the user or the host.
std::map<std::string, std::string> describe_machine();

}  // namespace whyslow
