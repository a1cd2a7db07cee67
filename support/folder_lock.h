#pragma once

#include <filesystem>

#include "support/descriptor.h"

namespace whyslow {

enum class IfLocked { wait, give_up };

// Holds the lock until it is closed or whyslow ends, however it does. Empty when the lock was not taken. A signal ends
// the wait with a Failure.
Descriptor lock_folder(const std::filesystem::path& folder, IfLocked if_locked);

}  // namespace whyslow
