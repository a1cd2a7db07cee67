#include "collectors/profile/ownership.h"

#include <gmock/gmock.h>

namespace whyslow {
namespace {

TEST(UserCode, IsKnownByItsSourceFile) {
  Profile profile;
  const auto add = [&](std::string_view function, std::string_view file, std::string_view module) {
    profile.intern(Frame{profile.intern(function), profile.intern(file), profile.intern(module)});
  };
  add("parse", "src/parse.cpp", "bench");
  add("std::hash::operator()", "src/key.h", "bench");
  add("std::sort", "/usr/include/c++/12/bits/stl_algo.h", "bench");
  add("_int_malloc", "malloc/malloc.c", "/usr/lib/x86_64-linux-gnu/libc.so.6");
  add("deflate", "", "bench");
  add("json::dump", "/opt/json/json.hpp", "bench");
  EXPECT_THAT(user_frames(profile), ::testing::ElementsAre(true, true, false, false, false, false));
}

TEST(UserCode, AnInstalledProgramIsTheUsersWhereThereIsNothingElse) {
  Profile profile;
  profile.intern(Frame{profile.intern("longest_match"), {}, profile.intern("/usr/bin/gzip")});
  profile.intern(Frame{profile.intern("strchr"), {}, profile.intern("/usr/lib/libc.so.6")});
  EXPECT_THAT(user_frames(profile), ::testing::ElementsAre(true, false));
}

TEST(UserCode, MayBeBuiltWhereContainerImagesBuildIt) {
  EXPECT_EQ(owner_of("parse", "/usr/src/app/parse.c", "/usr/src/app/bench"), Owner::user);
  EXPECT_EQ(owner_of("core::fmt::write", "/usr/src/rustc-1.63.0/library/core/src/fmt/mod.rs", "bench"),
            Owner::platform);
  EXPECT_EQ(owner_of("[sleep]", "", ""), Owner::marker);
  EXPECT_EQ(owner_of("do_sys_open_[k]", "", ""), Owner::kernel);
}

}  // namespace
}  // namespace whyslow
