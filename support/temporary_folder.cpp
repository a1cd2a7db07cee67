#include "support/temporary_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <ctime>
#include <mutex>

#include "support/environment.h"
#include "support/failure.h"
#include "support/folder_lock.h"
#include "support/interrupt.h"

namespace whyslow {
namespace {

constexpr std::string_view kTemporaryPrefix = "whyslow-tmp-";

void remove_abandoned_folders(const fs::path& parent) {
  constexpr int kSecondsToTakeLock = 5;  // A new folder is not yet locked.
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    struct stat folder {};
    if (!name.starts_with(kTemporaryPrefix) || name.size() != kTemporaryPrefix.size() + 6) continue;
    if (lstat(entry->path().c_str(), &folder) != 0 || folder.st_uid != geteuid()) continue;
    if (folder.st_mode != (S_IFDIR | 0700) || std::time(nullptr) - folder.st_mtime < kSecondsToTakeLock) continue;
    if (const Descriptor lock = lock_folder(entry->path(), IfLocked::give_up)) remove_tree(entry->path());
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  const std::string chosen = environment_value("TMPDIR");
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  static std::once_flag swept;
  std::call_once(swept, remove_abandoned_folders, parent);
  std::string pattern = parent / fmt::format("{}XXXXXX", kTemporaryPrefix);
  if (mkdtemp(pattern.data()) == nullptr) {
    throw system_failure("create a folder in " + parent.string(), "Set TMPDIR to a folder that you can write.");
  }
  path_ = fs::canonical(pattern);
  lock_ = lock_folder(path_, IfLocked::give_up);
  catch_interrupts();
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}

TemporaryFolder::~TemporaryFolder() {
  if (path_.empty()) return;
  remove_tree(path_);
  stop_catching_interrupts();
}

}  // namespace whyslow
