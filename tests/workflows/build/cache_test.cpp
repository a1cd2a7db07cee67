#include <netinet/in.h>

#include "tests/workflows/build/repository_fixture.h"
#include "workflows/build/build_record.h"

namespace whyslow::revisions {
namespace {

class BuildCache : public RepositoryTest {
 protected:
  BuildCache() { recipe.build = "echo >> \"$HOME/builds\"; make"; }

  size_t builds() const { return read_file(home / "builds").size(); }
  size_t slots() const { return split(sh("ls \"$XDG_CACHE_HOME/whyslow/builds\"")).size(); }
  BuiltSide step(const std::string& revision) const { return side_at(revision, Builder::Use::passing); }
};

TEST_F(BuildCache, ReusesABuildWithoutWhatABenchmarkAddedToIt) {
  in(side_at("one"), "touch state");
  const BuiltSide again = side_at("one");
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

TEST_F(BuildCache, RebuildsWhenAFileOutsideThatItLookedForAppears) {
  recipe.build = R"(cc $(test -e "$HOME/feature" && echo -Dvalue=getpid) -c main.c; nm main.o > names)";
  EXPECT_THAT(in(side_at("one"), "cat names"), ::testing::HasSubstr("value"));
  sh("touch \"$HOME/feature\"");
  EXPECT_THAT(in(side_at("one"), "cat names"), ::testing::HasSubstr("getpid"));
}

TEST_F(BuildCache, NeverTrustsABuildThatAStaticToolTookPartIn) {
  sh(R"(echo 'main() { char c; int input = open("input", 0); while (read(input, &c, 1) > 0) write(1, &c, 1); return 0; }' |
    cc -w -std=gnu89 -static -xc - -o "$HOME/show"; echo old > "$HOME/input")");
  recipe.build = R"(test -e output || (cd; ./show) > output)";
  EXPECT_EQ(in(side_at("one"), "cat output"), "old\n");
  sh("echo new > \"$HOME/input\"");
  EXPECT_EQ(in(side_at("one"), "cat output"), "new\n");
}

TEST_F(BuildCache, NeverTrustsABuildThatAskedALocalServer) {
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(server.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(server.get(), 4), 0);
  getsockname(server.get(), reinterpret_cast<sockaddr*>(&address), &size);
  recipe.build += "; bash -c ': </dev/tcp/127.0.0.1/" + std::to_string(ntohs(address.sin_port)) + "'";
  side_at("one");
  side_at("one");
  EXPECT_EQ(builds(), 2u);
}

TEST(BuildRecord, OfADownloadIsTrustedOnlyByTheProcessThatMadeIt) {
  EXPECT_EQ(outside_change({.downloaded_by = this_process()}), std::nullopt);
  EXPECT_EQ(outside_change({.downloaded_by = "another"}), "it used the network");
}

TEST_F(BuildCache, ReusesABuildThatRanGitAfterOtherCommits) {
  recipe.build += "; git describe --tags --dirty > version; git log > log";
  side_at("one");
  sh("git commit -q --allow-empty -m later; git gc -q");
  EXPECT_EQ(in(side_at("one"), "cat version"), "one\n");
  EXPECT_EQ(builds(), 1u);
}

TEST_F(BuildCache, UpdatesABuildInPlaceForAnOverlayThatItDoesNotRead) {
  in(side_at("one"), "stat -c %y bench > \"$HOME/linked\"");
  sh("echo ignored > .git/info/exclude; echo a > run.sh; echo b > ignored");
  recipe.overlay = {folder / "run.sh", folder / "ignored"};
  EXPECT_EQ(in(side_at("one"), "cat run.sh ignored; stat -c %y bench"), "a\nb\n" + read_file(home / "linked"));
  sh("echo c > ignored");
  EXPECT_EQ(in(side_at("one"), "cat ignored; stat -c %y bench"), "c\n" + read_file(home / "linked"));
  recipe.overlay = {};
  EXPECT_EQ(in(side_at("one"), "test ! -e run.sh; test ! -e ignored; ./bench"), "1");
}

TEST_F(BuildCache, EndsABuildAtItsTimeout) {
  recipe = {.build = "sleep 1000", .timeout = std::chrono::milliseconds(50)};
  EXPECT_THAT(failure_of([&] { side_at("one"); }), ::testing::ContainsRegex("timed out after.*--build-timeout"));
  EXPECT_EQ(slots(), 0u);
}

TEST_F(BuildCache, NeverSharesABuildThatIsInUse) {
  const BuiltSide first = step("one");
  const BuiltSide second = step("two");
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
