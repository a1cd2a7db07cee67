#include "tests/revisions/repository_fixture.h"

namespace whyslow::revisions {
namespace {

class BuildCache : public RepositoryTest {
 protected:
  BuildCache() { recipe.build = "echo >> \"$HOME/builds\"; make"; }

  size_t builds() const { return read_file(home / "builds").size(); }
  size_t slots() const { return split(sh("ls \"$XDG_CACHE_HOME/whyslow/builds\"")).size(); }
  Side step(const std::string& revision) const { return side_at(revision, Builder::Use::passing); }
};

TEST_F(BuildCache, ReusesABuildWithoutWhatABenchmarkAddedToIt) {
  in(side_at("one"), "touch state");
  const Side again = side_at("one");
  EXPECT_EQ(in(again, "./bench; test ! -e state"), "1");
  EXPECT_EQ(builds(), 1u);
  EXPECT_NE(again.description.compiler, "");
}

TEST_F(BuildCache, ReusesABuildThatOpenedTheTemporaryFolderAsAJvmDoes) {
  recipe.build += "; exec 3</tmp; rm \"$(mktemp -p /tmp)\"";
  side_at("one");
  side_at("one");
  EXPECT_EQ(builds(), 1u);
}

TEST_F(BuildCache, RebuildsWhatABenchmarkChanged) {
  in(side_at("one"), "echo damaged > bench");
  EXPECT_EQ(in(side_at("one"), "./bench"), "1");
}

TEST_F(BuildCache, RebuildsWhenAVariableOrAHeaderOutsideChanges) {
  sh(R"(echo '#include <outside.h>' > value.h; git commit -qam outside; echo '#define VALUE 5' > "$HOME/outside.h")");
  recipe.build = R"(cc -I"$HOME" $ANY_NAME main.c value.c -o bench)";
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "5");
  sh(R"(echo '#define VALUE (6 + __STDC_HOSTED__)' > "$HOME/outside.h")");
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "7");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("outside.h, which has changed"));
  setenv("ANY_NAME", "-ffreestanding", 1);
  EXPECT_EQ(in(side_at("HEAD"), "./bench || true"), "6");
  unsetenv("ANY_NAME");
}

TEST_F(BuildCache, CompilesOnlyWhatAStepChanged) {
  recipe.logs = home.path();
  step("one");
  EXPECT_EQ(in(step("two"), "./bench"), "2");
  EXPECT_THAT(read_file(home / "build-head.log"), ::testing::Not(::testing::HasSubstr("main.c")));
  EXPECT_EQ(builds(), 2u);
  EXPECT_EQ(slots(), 1u);
}

TEST_F(BuildCache, IsNotFooledByAMakefileThatForgetsAHeaderOrChangesFlags) {
  sh(R"(sed -i '$d' Makefile; git commit -qam forget; git tag forgets
    echo '#define VALUE (__OPTIMIZE_SIZE__ + 2)' > value.h; sed -i 's/-O2/-Os/' Makefile; git commit -qam flags; git tag flags
    echo '#define VALUE 4' > value.h; git commit -qam header)");
  EXPECT_EQ(in(step("forgets"), "./bench"), "2");
  EXPECT_EQ(in(step("flags"), "./bench"), "3");
  EXPECT_EQ(in(step("HEAD"), "./bench"), "4");
}

TEST_F(BuildCache, NeverSharesABuildThatIsInUse) {
  const Side first = step("one");
  const Side second = step("two");
  EXPECT_NE(side_at("one").root, first.root);
  EXPECT_EQ(in(first, "./bench"), "1");
}

TEST_F(BuildCache, KeepsToItsLimitAndRemovesWhatAKilledRunLeft) {
  sh("mkdir -p \"$XDG_CACHE_HOME/whyslow/builds/killed/tree\"");
  recipe.build = "head -c 600000 /dev/urandom > large";
  setenv("WHYSLOW_CACHE_GB", "0.001", 1);
  side_at("one");
  const fs::path newest = side_at("two").root;
  EXPECT_EQ(slots(), 1u);
  EXPECT_TRUE(fs::exists(newest));
  setenv("WHYSLOW_CACHE_GB", "0", 1);
  const fs::path uncached = side_at("one").root;
  EXPECT_FALSE(fs::exists(uncached));
}

}  // namespace
}  // namespace whyslow::revisions
