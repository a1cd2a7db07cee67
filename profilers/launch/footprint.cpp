#include "profilers/launch/footprint.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <climits>
#include <future>
#include <optional>

#include "profilers/launch/keeper/trace_filter.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::launch {
namespace {

enum class Access { inspect, read, load, execute, write, replace };

// Notes one system call of a thread that is stopped before it.
class CallReader {
 public:
  CallReader(pid_t thread, Footprint& footprint) : thread_(thread), footprint_(&footprint) {}

  // False for a call that it cannot follow.
  bool note_call() {
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread_, sizeof call_, &call_) <= 0) return errno == ESRCH;
    if (call_.arch != keeper::kOwnArchitecture) return false;
    const auto& argument = call_.seccomp.args;
    const auto at = [&](int number) { return path_at(static_cast<int>(argument[number]), argument[number + 1]); };
    const auto plain = [&](int number) { return path_at(AT_FDCWD, argument[number]); };
    // clang-format off
    switch (call_.seccomp.nr) {
      case SYS_openat: return note_open(at(0), argument[2]);
      case SYS_newfstatat: case SYS_statx: case SYS_faccessat: case SYS_faccessat2: case SYS_readlinkat:
        return note(at(0), Access::inspect);
      case SYS_chdir: case SYS_statfs: case SYS_getxattr: case SYS_lgetxattr: return note(plain(0), Access::inspect);
      case SYS_execve: return note(plain(0), Access::execute);
      case SYS_mkdirat: case SYS_unlinkat: case SYS_fchmodat: case SYS_utimensat: return note(at(0), Access::write);
      case SYS_renameat: case SYS_renameat2: return note_rename(at(0), at(2));
      case SYS_mmap: return (argument[3] & MAP_ANONYMOUS) != 0 || note(of_descriptor(static_cast<int>(argument[4])), Access::load);
      case SYS_socket: return argument[0] == AF_UNIX;
      case SYS_listen: footprint_->listens = true; return false;
      case SYS_connect: return note_connect(argument[1]);
#ifdef __x86_64__
      case SYS_open: return note_open(plain(0), argument[1]);
      case SYS_stat: case SYS_lstat: case SYS_access: case SYS_readlink: return note(plain(0), Access::inspect);
      case SYS_mkdir: case SYS_rmdir: case SYS_unlink: case SYS_chmod: return note(plain(0), Access::write);
      case SYS_rename: return note_rename(plain(0), plain(1));
#endif
      default: return false;
    }
    // clang-format on
  }

  // The kernel opens a script's interpreter and a program's loader by itself.
  bool note_exec() {
    const std::string maps = try_read_file(fmt::format("/proc/{}/maps", thread_)).value_or("");
    for (const std::string_view line : split(maps, "\n")) {
      if (contains(line, " /")) note(fs::path(line.substr(line.find(" /") + 1)), Access::execute);
    }
    return !maps.empty();
  }

 private:
  using Path = std::optional<fs::path>;  // Empty for a call on a descriptor; none where it cannot be read.

  std::optional<std::string> text_at(std::uint64_t address) const {
    constexpr std::size_t kPage = 4096;  // A read stops only between pieces, and the next page may not exist.
    char text[PATH_MAX + 1] = {};
    const std::size_t in_first_page = kPage - address % kPage;
    const iovec local{text, PATH_MAX};
    // NOLINTBEGIN(performance-no-int-to-ptr): addresses in another process.
    const iovec remote[] = {{reinterpret_cast<void*>(address), in_first_page},
                            {reinterpret_cast<void*>(address + in_first_page), PATH_MAX - in_first_page}};
    // NOLINTEND(performance-no-int-to-ptr)
    if (address != 0 && process_vm_readv(thread_, &local, 1, remote, 2, 0) <= 0) return std::nullopt;
    return text;
  }

  Path of_descriptor(int descriptor) const {
    std::error_code error;
    const fs::path target =
        fs::read_symlink(descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread_)
                                                : fmt::format("/proc/{}/fd/{}", thread_, descriptor),
                         error);
    return target.is_absolute() ? Path(target) : std::nullopt;
  }

  Path path_at(int folder, std::uint64_t address) const {
    const auto name = text_at(address);
    if (!name || name->empty()) return name;
    if (name->starts_with("/proc/self/")) return replace_all(*name, "/proc/self/", fmt::format("/proc/{}/", thread_));
    const Path start = name->front() == '/' ? fs::path("/") : of_descriptor(folder);
    return start ? Path(*start / *name) : std::nullopt;
  }

  bool note_open(const Path& path, std::uint64_t flags) {
    if ((flags & O_TMPFILE) == O_TMPFILE) return true;
    if ((flags & (O_TRUNC | O_EXCL)) != 0) return note(path, Access::replace);
    if ((flags & (O_ACCMODE | O_CREAT)) != O_RDONLY) note(path, Access::write);
    return note(path, (flags & O_ACCMODE) == O_WRONLY ? Access::write : Access::read);
  }

  bool note_rename(const Path& from, const Path& to) {
    return note(from, Access::read) && note(from, Access::write) && note(to, Access::replace);
  }

  // The C library asks these for the name of a user.
  bool note_connect(std::uint64_t address) {
    const std::string name = text_at(address + offsetof(sockaddr_un, sun_path)).value_or("");
    if (starts_with_any(name, {"/var/run/nscd/", "/run/systemd/userdb/"})) return true;
    footprint_->connects = true;
    return false;
  }

  bool note(const Path& named, Access access) {
    if (!named) return false;
    if (named->empty() || starts_with_any(named->native(), {"/dev/std", "/dev/fd/"})) return true;
    std::error_code error;
    const fs::path path = fs::weakly_canonical(*named, error);
    if (error) return false;
    if (is_one_of(path.native(), "/dev/null /dev/zero /dev/urandom /dev/random /dev/tty") ||
        (access != Access::write && access != Access::replace && starts_with_any(path.native(), {"/proc/", "/sys/"})) ||
        std::ranges::any_of(footprint_->given_places,
                            [&](const fs::path& place) { return path.native().starts_with(place.native()); })) {
      return true;
    }
    const fs::file_status status = fs::status(path, error);
    footprint_->paths_as_named.insert(*named);
    const auto [entry, is_first] = footprint_->files.try_emplace(path);
    Footprint::Use& use = entry->second;
    use.inspected = use.inspected || access == Access::inspect;
    use.executed = use.executed || access == Access::execute;
    use.opens += access == Access::read ? 1 : 0;
    use.loads += access == Access::load ? 1 : 0;
    use.written = use.written || access == Access::write || access == Access::replace;
    if (is_first) use.created = access == Access::replace || (access == Access::write && !fs::exists(status));
    return access == Access::inspect || !fs::is_other(status);  // A named pipe or a device leads to somebody else.
  }

  pid_t thread_;
  Footprint* footprint_;
  __ptrace_syscall_info call_{};
};

}  // namespace

Tracer::Tracer(pid_t held, Footprint& footprint) : footprint_(&footprint) {
  constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                            PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  std::promise<bool> attached;
  std::future<bool> answer = attached.get_future();
  // A thread of its own, so that it can wait for any process without taking whyslow's other children.
  thread_ = std::jthread([this, held, attached = std::move(attached)]() mutable {
    attached.set_value(ptrace(PTRACE_SEIZE, held, 0, kOptions) == 0);
    follow();
  });
  is_attached_ = answer.get();
}

void Tracer::follow() {
  bool saw_call = false;
  int status = 0;
  for (pid_t thread = 0; (thread = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL | __WNOTHREAD))) > 0;) {
    if (!WIFSTOPPED(status)) continue;
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP || event == PTRACE_EVENT_EXEC) {
      const std::scoped_lock lock(footprint_->changing);
      ++footprint_->stops;
      CallReader reader(thread, *footprint_);
      saw_call = saw_call || event == PTRACE_EVENT_SECCOMP;
      if (!(event == PTRACE_EVENT_EXEC ? reader.note_exec() : reader.note_call())) footprint_->is_complete = false;
    }
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) ++threads_;
    const bool stays_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, thread, 0, static_cast<long>(event == 0 ? signal : 0));
  }
  const std::scoped_lock lock(footprint_->changing);
  if (!saw_call) footprint_->is_complete = false;
}

}  // namespace whyslow::launch
