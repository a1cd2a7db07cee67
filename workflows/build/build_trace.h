#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <string>
#include <vector>

#include "support/files.h"
#include "workflows/build/shim/shim_protocol.h"

// What the shim saw a build do.
namespace whyslow::revisions {

struct Access {
  AccessKind kind;
  std::string path;  // Absolute, but as the program spelled it.
};

// Of one job's own trace, in order.
std::vector<Access> read_accesses(const fs::path& trace_file);

// The accesses of a whole build, each once.
class Trace {
 public:
  using Jobs = absl::flat_hash_set<std::string>;
  using Paths = absl::flat_hash_map<std::string, Jobs>;

  // Jobs are kept only for paths in the copy: every compiler reads the same system headers.
  explicit Trace(std::string root) : root_(std::move(root)) {}

  void add(AccessKind kind, std::string_view job, std::string_view path);
  void add_file(const fs::path& trace_file);
  const Paths& of_kind(AccessKind kind) { return paths_[kind]; }

 private:
  std::string root_;
  std::map<AccessKind, Paths> paths_;
};

// Whether the shim is blind to what this program reads: it does not load the shim, or calls the kernel itself.
bool is_untraceable(const fs::path& program);

// In /proc, /sys, /dev or /run.
bool is_volatile(std::string_view path);

}  // namespace whyslow::revisions
