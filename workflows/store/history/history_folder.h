#pragma once

#include <array>
#include <optional>

#include "support/files.h"
#include "workflows/store/history/record.h"

namespace whyslow::history {

// A folder of files that are named after their content, appear in one step and never change. So readers need no lock,
// and git branches merge without conflicts.
class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  // Oldest revision first. A record that cannot be read is left out, with a warning.
  std::vector<Record> load(std::vector<std::string>& warnings) const;

  // The records whose id ends so.
  std::vector<Record> find(std::string_view id_ending) const;

  // Waits for other writers, and removes what one that was killed left behind. Keep the lock while adding.
  Descriptor lock_for_adding() const;
  // Where the profiles of the next record are gathered.
  fs::path unfinished_profiles() const { return folder_ / "profiles" / ".unfinished"; }
  void add(const Record& record) const;

  // A run folder with one side, where the record has profiles.
  fs::path profiles_of(const Record& record) const;
  // Those of the newest runs of two commits that profiled the same case. Throws Failure if there are none.
  std::array<fs::path, 2> profiles_to_compare(std::string_view base, std::string_view head) const;

 private:
  // Of a commit, which may be abbreviated; the newest run first.
  std::vector<fs::path> profiles_at(std::vector<Record> records, std::string_view commit) const;
  std::vector<fs::path> record_files() const;

  fs::path folder_;
};

}  // namespace whyslow::history
