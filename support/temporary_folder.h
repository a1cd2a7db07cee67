#pragma once

#include "support/descriptor.h"
#include "support/files.h"

namespace whyslow {

// A private folder that is removed with its content: by this object, or by a later whyslow if this one is killed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace whyslow
