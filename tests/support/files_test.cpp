#include "support/files.h"

#include "support/install_paths.h"
#include "support/temporary_folder.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

TEST(CacheFolder, IsNeverRelativeToTheCurrentFolder) {
  const TemporaryFolder home;
  fs::current_path(home.path());
  setenv("XDG_CACHE_HOME", "relative", 1);
  setenv("HOME", "", 1);
  EXPECT_EQ(cache_folder(), std::nullopt);
  setenv("HOME", home.path().c_str(), 1);
  EXPECT_EQ(cache_folder(), home / ".cache/whyslow");
  fs::current_path("/");
}

}  // namespace
}  // namespace whyslow
