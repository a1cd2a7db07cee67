#include "support/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "support/failure.h"
#include "support/interrupt.h"

namespace whyslow {

Descriptor lock_folder(const std::filesystem::path& folder, IfLocked if_locked) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int operation = LOCK_EX | LOCK_NB; lock && flock(lock.get(), operation) != 0; operation = LOCK_EX) {
    if (if_locked == IfLocked::give_up || (errno != EWOULDBLOCK && errno != EINTR)) return Descriptor();
    if (interrupting_signal() != 0) throw Failure("interrupted while waiting for " + folder.string());
  }
  return lock;
}

}  // namespace whyslow
