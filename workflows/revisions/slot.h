#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/descriptor.h"
#include "support/files.h"
#include "support/temporary_folder.h"

// The build cache. Builds hold absolute paths, so each is used where it was made, by one side at a time.
namespace whyslow::revisions {

struct Label {
  std::string recipe;  // A digest of all that shapes a build, but for the sources.
  std::string tree;
  bool passing = false;  // It may be updated in place to other sources.
};

class Slot {
 public:
  // A free slot with this recipe and tree; else, for a passing build, one of another tree; else an empty one.
  static std::shared_ptr<Slot> claim(const Label& wanted);

  Slot(fs::path folder, Descriptor lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}
  explicit Slot(TemporaryFolder uncached);
  // A slot without a label is removed. Then the cache is trimmed to its limit.
  ~Slot();

  const fs::path& folder() const { return folder_; }
  fs::path root() const { return folder_ / "tree"; }
  fs::path record_file() const { return folder_ / "record"; }
  fs::path log() const { return folder_ / "log"; }

  // Present only while the slot holds a finished build.
  std::optional<Label> label() const;
  void set_label(const Label& label) const;
  void remove_label() const;

 private:
  std::optional<TemporaryFolder> uncached_;
  fs::path folder_;
  Descriptor lock_;
};

}  // namespace whyslow::revisions
