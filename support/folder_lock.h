#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "support/descriptor.h"

namespace whyslow {

enum class IfLocked { wait, give_up };

// Holds the lock until it is closed or whyslow ends, however it does. Empty when the lock was not taken.
inline Descriptor lock_folder(const std::filesystem::path& folder, IfLocked if_locked) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const int operation = if_locked == IfLocked::wait ? LOCK_EX : LOCK_EX | LOCK_NB;
  return lock && TEMP_FAILURE_RETRY(flock(lock.get(), operation)) == 0 ? std::move(lock) : Descriptor();
}

}  // namespace whyslow
