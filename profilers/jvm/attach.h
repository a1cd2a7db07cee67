#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>
#include <vector>

#include "support/files.h"

namespace whyslow::jvm {

// Runs diagnostic commands in a running HotSpot JVM, as jcmd does, with no JDK at hand.
class Attachment {
 public:
  // Has the JVM open its socket. Throws Failure where it will not.
  explicit Attachment(pid_t pid);

  // Returns what the command printed. Throws Failure when the JVM refuses it or is gone.
  std::string run(const std::string& command) const;
  // The same without its answer, and safe in a child between fork and exit.
  void run_unheard(const std::string& command) const noexcept;

  // The way to a file that the JVM knows by this absolute path. It may be in a container, and may have ended.
  fs::path reach(const fs::path& path) const;
  int root_descriptor() const { return root_.get(); }
  const fs::path& socket_path() const { return socket_path_; }

 private:
  Descriptor connect_to_jvm() const noexcept;
  Descriptor send_command(const std::string& command) const noexcept;
  void ask_for_socket(const std::string& own_pid) const;

  pid_t pid_;
  Descriptor root_;
  fs::path socket_path_;
  sockaddr_un address_{AF_UNIX};
};

}  // namespace whyslow::jvm
