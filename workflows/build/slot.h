#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"
#include "support/temporary_folder.h"
#include "workflows/build/build_record.h"

// The build cache. Builds hold absolute paths, so each is used where it was made, by one side at a time.
namespace whyslow::revisions {

struct Label {
  std::string recipe;  // A digest of all that shapes a build, but for the sources.
  std::string tree;
  std::string commit;
  bool passing = false;  // It may be updated in place to any other sources.
};

// The user's cache, or a temporary folder where there is none.
class CacheFolder {
 public:
  CacheFolder();
  // Trims the objects to their limit.
  ~CacheFolder();

  fs::path builds() const { return path_ / "builds"; }
  fs::path objects() const { return path_ / "objects"; }
  // Needs the lock of builds(). A free slot without a label was left by a whyslow that was killed.
  void trim_builds() const;
  void note_new_build() { has_grown_ = true; }

 private:
  std::optional<TemporaryFolder> temporary_;
  fs::path path_;
  double limit_bytes_;
  bool has_grown_ = false;
};

class Slot {
 public:
  // A free slot with this recipe and tree; else one to update, which is passing or has this commit; else an empty one.
  static std::shared_ptr<Slot> claim(const std::shared_ptr<CacheFolder>& cache, const Label& wanted);
  static std::shared_ptr<Slot> create(const std::shared_ptr<CacheFolder>& cache);

  Slot(std::shared_ptr<CacheFolder> cache, fs::path folder, Descriptor lock);
  // A slot without a label is removed. Then the cache is trimmed to its limit.
  ~Slot();

  const fs::path& folder() const { return folder_; }
  fs::path root() const { return folder_ / "tree"; }
  fs::path log() const { return folder_ / "log"; }
  fs::path objects_folder() const { return cache_->objects(); }

  // Removes what the record does not know, such as a benchmark's output, and returns the rest.
  Stamps remove_strays() const;

  // Present only while the slot holds a finished build.
  const std::optional<Label>& label() const { return label_; }
  // Until the next label, a whyslow that is killed leaves nothing that would be used.
  void remove_label();
  // Saves the record too, unless the build was reused.
  void set_label(const Label& label, bool is_reused);

  BuildRecord record;

 private:
  std::shared_ptr<CacheFolder> cache_;
  fs::path folder_;
  Descriptor lock_;
  std::optional<Label> label_;
  double bytes_ = 0;
};

}  // namespace whyslow::revisions
