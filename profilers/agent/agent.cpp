#include "profilers/agent/agent.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "profilers/agent/contention.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/processes.h"
#include "profilers/agent/threads.h"

// Defined only in programs that are built with these sanitizers.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();
extern "C" [[gnu::weak, gnu::visibility("default")]] void __msan_init();
// And this only in the JDK's launchers.
extern "C" [[gnu::weak, gnu::visibility("default")]] void JLI_Launch();

namespace whyslow::agent {
namespace {

// A sanitizer intercepts the calls that the agent makes, also before it is ready for them, so the agent stays idle.
bool has_sanitizer() { return __asan_init != nullptr || __tsan_init != nullptr || __msan_init != nullptr; }

// By path, so that it works after exec whatever the program did with its descriptors.
Ring* map_ring(const char* path) {
  const int file = static_cast<int>(NEXT(syscall)(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC));
  if (file < 0) return nullptr;
  const bool whole = lseek(file, 0, SEEK_END) == sizeof(Ring);
  void* memory = whole ? map_memory(sizeof(Ring), MAP_SHARED, file) : nullptr;
  NEXT(syscall)(SYS_close, file);
  if (memory == nullptr) return nullptr;
  madvise(memory, sizeof(Ring), MADV_DONTDUMP);
  auto* ring = static_cast<Ring*>(memory);
  return ring->magic == kRingMagic ? ring : nullptr;
}

void start_forked_child() {
  const KeepErrno keep;
  const pid_t parent = process.pid;
  process.pid = getpid();
  process.sampled_since_mappings = false;
  thread.tid = 0;
  for (Sleepers& asleep : sleepers) {
    if (asleep.count != 0) asleep.count = 0;  // They stayed in the parent.
  }
  emit({.kind = RecordKind::forked, .subject = static_cast<std::uint64_t>(parent)});
  restart_thread_after_fork();
}

}  // namespace

[[gnu::constructor]] void start_process() {
  static std::atomic<bool> started = false;
  if (environ == nullptr || has_sanitizer() || started.exchange(true)) return;
  const KeepErrno keep;
  const char* path = remember_environment();
  Ring* ring = path != nullptr ? map_ring(path) : nullptr;
  if (ring == nullptr || (ring->settings.leaves_jvms && JLI_Launch != nullptr)) return;
  process.settings = ring->settings;
  process.pid = getpid();
  process.ring = ring;
  emit_mappings({.kind = RecordKind::started});
  pthread_atfork(nullptr, nullptr, start_forked_child);
  start_main_thread();
}

}  // namespace whyslow::agent
