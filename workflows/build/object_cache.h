#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workflows/build/build_trace.h"
#include "workflows/build/compilation.h"
#include "workflows/build/stamps.h"

// Compilers' output, shared by all copies. It stands in for a compiler only when every file that the compiler read is
// the same, and every file that it looked for in vain is still absent.
namespace whyslow::revisions {

struct ObjectCacheUse {
  fs::path folder;
  std::vector<std::string> revision_names;  // A macro that holds one counts only for the sources that mention it.
  bool stores = true;
  // Every compiler looks at the same few hundred paths outside the copy, so each is checked once, and again at the end.
  bool remembers_outside = true;
};

// As one build sees it. A fault of the disk only makes it miss.
class ObjectCache {
 public:
  ObjectCache(ObjectCacheUse use, const fs::path& slot_folder);

  struct Restored {
    std::vector<Access> accesses;
    std::string warnings;
  };
  // Writes the outputs.
  std::optional<Restored> restore(const Compilation& compilation);
  void store(const Compilation& compilation, std::chrono::system_clock::time_point started,
             const std::vector<Access>& accesses, const std::string& warnings);

  // At the end of the build: whether an object may have been restored by an outside state that no longer held.
  bool has_outdated_memory(const Trace::Paths& written);

  bool stores() const { return use_.stores; }
  // For the key of a compiler launcher: all that decides the object, given the preprocessor's output and accesses.
  std::string digest_of_inputs(const Compilation& compilation, std::string preprocessed,
                               const std::vector<Access>& accesses);

  // The slots whose names are hidden in restored objects, and will show in what is linked from those.
  const std::set<std::string>& lenders() const { return lenders_; }

 private:
  struct Entry;
  struct Content {
    std::string digest;
    bool names_slot = false;
  };

  bool is_in_slot(const std::string& path) const { return path.starts_with(slot_folder_); }
  std::string digest_of(std::string bytes) const;
  fs::path folder_for(const Compilation& compilation, const std::vector<std::string>& macros) const;
  Content content_of(const std::string& path);
  std::string state_of(const Access& input);
  bool is_in_state(const Access& input, const std::string& state);
  bool fits(const Entry& entry, const std::vector<std::string>& macros);
  std::optional<Entry> entry_for(const Compilation& compilation, std::chrono::system_clock::time_point started,
                                 const std::vector<Access>& accesses);

  ObjectCacheUse use_;
  std::string slot_folder_;
  std::string slot_name_;
  absl::flat_hash_map<Stamp, Content> contents_;
  absl::flat_hash_map<AccessKind, absl::flat_hash_map<std::string, std::string>> outside_states_;
  std::set<std::string> lenders_;
};

// Removes the entries that were used longest ago.
void trim_objects(const fs::path& folder, double most_bytes);

}  // namespace whyslow::revisions
