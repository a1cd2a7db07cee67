#include "tests/workflows/build/repository_fixture.h"
#include "workflows/build/source_diff.h"

namespace whyslow::revisions {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Copies = RepositoryTest;

TEST_F(Copies, HoldTheBaseAndTheWorkingTreeAndLeaveTheRepositoryAlone) {
  sh("echo stashed >> main.c; git stash -q; echo '#define VALUE 9' > value.h; git add value.h\n"
     "echo '#include \"new.h\"' > value.h; echo '#define VALUE 3' > new.h; git config core.splitIndex true");
  const std::string fingerprint = "find . -type f | sort | xargs cksum";
  const std::string before = sh(fingerprint);
  const Sides sides = both("one");
  EXPECT_EQ(in(sides.base, "./bench"), "1");
  EXPECT_EQ(in(sides.head, "./bench"), "3");
  EXPECT_EQ(sides.base.root.native().size(), sides.head.root.native().size());
  EXPECT_TRUE(sides.head.description.uncommitted);
  EXPECT_EQ(sides.base.description.subject, "one");
  EXPECT_EQ(in(sides.base, "git describe --tags"), "one\n");
  EXPECT_EQ(sh(fingerprint), before);
}

TEST_F(Copies, NeverHoldBuildOutputThatGitDoesNotIgnore) {
  sh("make; mkdir out; touch out/CMakeCache.txt out/Makefile");
  recipe.build = "";
  const BuiltSide head = both("one").head;
  EXPECT_EQ(in(head, "LC_ALL=C ls"), "Makefile\nmain.c\nvalue.c\nvalue.h\n");
  EXPECT_FALSE(head.description.uncommitted);
}

TEST_F(Copies, RebuildCommittedBuildOutput) {
  sh("make; git add -A; echo '#define VALUE 3' > value.h; git commit -qam three");
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "3");
}

TEST_F(Copies, SeeEditsThatGitWasToldToOverlook) {
  sh("git update-index --assume-unchanged value.h; echo '#define VALUE 77' > value.h");
  recipe.build = "";
  EXPECT_EQ(in(both("one").head, "cat value.h"), "#define VALUE 77\n");
}

TEST_F(Copies, HoldSubmodulesAtTheirPinnedCommitsAlsoFromALinkedWorktree) {
  sh(R"(git init -q "$HOME/part"; (cd "$HOME/part"; echo old > file; git add -A; git commit -qm old)
    git -c protocol.file.allow=always submodule -q add "$HOME/part" 'my part'; git commit -qm add; git tag added
    (cd 'my part'; echo new > file; git commit -qam new); git commit -qam bump
    echo edited > 'my part/file'; git worktree add -q --detach 'linked tree'; mkdir 'linked tree/sub')");
  recipe.build = "";
  const Sides sides = both("added");
  EXPECT_EQ(in(sides.base, "cat 'my part/file'"), "old\n");
  EXPECT_EQ(in(sides.head, "cat 'my part/file'; test ! -e 'linked tree'"), "edited\n");
  EXPECT_EQ(in(builder("linked tree/sub").build_both({"added"}).head, "cat 'my part/file'"), "new\n");
}

TEST_F(Copies, NameEmptySubmodulesOnlyWhenSomethingFails) {
  sh("for part in vendor/a vendor/b; do git update-index --add --cacheinfo 160000,$(echo | git hash-object "
     "--stdin),$part; "
     "done; git commit -qm parts");
  ::testing::internal::CaptureStderr();
  side_at("HEAD");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::Not(HasSubstr("submodule")));
  recipe.build = "false";
  EXPECT_THAT(failure_of([&] { side_at("HEAD"); }),
              AllOf(HasSubstr("head's copy: vendor/a, vendor/b."), HasSubstr("git submodule update")));
  EXPECT_THAT(failure_of([&] { side_at("two"); }), ::testing::Not(HasSubstr("submodule")));
}

TEST_F(Copies, NeverFetchWhateverProtocolsTheUserAllows) {
  sh("git config protocol.file.allow always");
  const auto listed = Repository(folder.path()).attempt({.arguments = {"ls-remote", folder.path()}});
  EXPECT_THAT(listed.errors, HasSubstr("not allowed"));
}

TEST_F(Copies, HoldTheContentOfLargeFilePointersOrSayWhatToFetch) {
  sh(R"(id=$(echo content | sha256sum | cut -c1-64)
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 8\n' $id > big; git add big; git commit -qm big
    store=.git/lfs/objects/$(echo $id | cut -c1-2)/$(echo $id | cut -c3-4); mkdir -p $store
    echo content | tee big > $store/$id)");
  recipe.build = "";
  EXPECT_EQ(in(side_at("HEAD"), "cat big"), "content\n");
  sh("rm -r .git/lfs \"$XDG_CACHE_HOME\"");
  EXPECT_THAT(failure_of([&] { side_at("HEAD"); }), HasSubstr("git lfs fetch"));
}

TEST_F(Copies, ShareOverlaidFilesAndIgnoredInputsThatTheCommandNames) {
  sh("mkdir suite data; echo '*.dat' > .gitignore; echo a > suite/new.c; echo b > suite/ignored.dat\n"
     "cp /bin/true suite/built; echo c > data/input.dat; echo d > unnamed.dat");
  recipe = {.overlay = {folder / "suite/"}, .commands = {{"./bench", "--input=data"}}};
  const BuiltSide base = both("one").base;
  EXPECT_EQ(in(base, "cat suite/* data/*; test ! -e unnamed.dat"), "b\na\nc\n");
  EXPECT_THAT(missing_file_advice(base, "cannot open 'unnamed.dat'"), HasSubstr("--overlay"));
  recipe.overlay = {home.path()};
  EXPECT_THAT(failure_of([&] { builder(); }), HasSubstr("name a file or folder below"));
}

TEST_F(Copies, ABuildThatLacksANewFileNamesTheOverlay) {
  sh("touch new_bench.c");
  recipe.build = "cc -c new_bench.c";
  EXPECT_THAT(failure_of([&] { both("one"); }),
              AllOf(HasSubstr("the build of base"), HasSubstr("No such file"), HasSubstr("add --overlay")));
  EXPECT_EQ(sh("ls \"$XDG_CACHE_HOME/whyslow/builds\""), "");
}

TEST_F(Copies, WarnOfAChangedBenchmarkAndOfEqualSources) {
  recipe.build = "";
  EXPECT_THAT(both("one").warnings, ElementsAre());
  EXPECT_THAT(both("two").warnings, ElementsAre(HasSubstr("same sources")));
  recipe = {.build = "make", .commands = {{"sh", "run.sh"}}};
  sh("echo ./bench > run.sh; mkdir bench.d; echo 'int unused;' > bench.d/other.c; touch bench.d/plot.py");
  EXPECT_THAT(both("two").warnings, ElementsAre());
  sh("echo '#include \"bench.d/other.c\"' >> main.c");
  EXPECT_THAT(both("two").warnings, ElementsAre(HasSubstr("other.c differs")));
  recipe.commands = {{"python3", "bench.d/plot.py"}};
  EXPECT_THAT(both("two").warnings, ElementsAre(HasSubstr("plot.py differs")));
}

TEST_F(Copies, HoldNoLockFileThatOnlyTheUsersOwnBuildLeft) {
  sh("touch Cargo.lock; ln -s /tmp bazel-bin");
  recipe.build = "";
  EXPECT_FALSE(both("one").head.description.uncommitted);
}

TEST_F(Copies, FollowDeletionsAndChangesOfType) {
  recipe.build = "";
  sh("mkdir -p deep/er; echo a > deep/er/file; git add -A; git commit -qm deep; echo >> main.c");
  const auto listing = [&] {
    return in(both("one").head, "find . -name .git -prune -o -printf '%y %P,' | tr , '\\n' | LC_ALL=C sort | xargs");
  };
  EXPECT_EQ(listing(), "d d deep d deep/er f Makefile f deep/er/file f main.c f value.c f value.h\n");
  sh("rm -r deep value.c main.c; ln -s . deep; mkdir value.c; touch value.c/inner");
  EXPECT_EQ(listing(), "d d value.c f Makefile f value.c/inner f value.h l deep\n");
}

TEST_F(Copies, CopyLargeFilesOnlyWhenTheyChange) {
  sh("echo ignored > .gitignore; for name in tracked new ignored; do truncate -s 17M $name; done\n"
     "git add tracked; git commit -qm large; touch tracked");
  recipe.commands = {{"./bench", "ignored"}};
  const auto identities = [&] { return in(both("HEAD").head, "stat -c '%s %i %y' tracked new ignored"); };
  const std::string first = identities();
  EXPECT_THAT(first, ::testing::MatchesRegex("(17825792 [^\n]*\n){3}"));
  sh("touch new; echo '#define VALUE 3' > value.h");
  EXPECT_EQ(identities(), first);
  const Sides sides = both("HEAD");
  EXPECT_THAT(changed_files(sides.base, sides.head), ElementsAre(".gitignore", "new", "value.h"));
  sh("for name in tracked new ignored; do echo $name >> $name; done");
  EXPECT_EQ(in(both("HEAD").head, "tail -qc 4 tracked new ignored"), "ked\nnew\nred\n");
}

TEST_F(Copies, RenewAnInputThatABenchmarkWroteTo) {
  sh("echo input > .git/info/exclude; echo original > input");
  recipe = {.commands = {{"./bench", "input"}}};
  in(side_at("one"), "echo modified > input");
  EXPECT_EQ(in(side_at("one"), "cat input"), "original\n");
}

TEST_F(Copies, WarnOfABuildThatReadsTheUsersTree) {
  recipe.build = shell_line({{"cc", "-c", folder / "value.c"}});
  EXPECT_THAT(both("one").warnings, ElementsAre(HasSubstr("read value.h from your working tree")));
}

TEST_F(Copies, ThreeDotsMeanTheMergeBase) {
  sh("git checkout -q -b topic one; git commit -q --allow-empty -m topic");
  EXPECT_EQ(Repository(folder.path()).resolve("main...").subject, "one");
}

TEST_F(Copies, UnknownRevisionsSayWhatToFetch) {
  sh("git branch other; git clone -q --depth 1 --no-tags --no-single-branch file://$PWD shallow");
  const Repository shallow(folder / "shallow");
  EXPECT_THAT(failure_of([&] { shallow.resolve("HEAD~1"); }), HasSubstr("git fetch --unshallow"));
  EXPECT_THAT(failure_of([&] { shallow.resolve("other"); }), HasSubstr("Did you mean 'origin/other'"));
  EXPECT_THAT(failure_of([&] { shallow.resolve("--all"); }), HasSubstr("unknown revision"));
  EXPECT_THAT(failure_of([&] { return Repository(home.path()).root(); }), HasSubstr("not in a git checkout"));
}

TEST_F(Copies, RevertTakesOneCommitOutOfTheHead) {
  sh("echo later > notes; git add notes; git commit -qm later");
  recipe.build = "";
  const Sides sides = builder().build_both({.revert = "two"});
  EXPECT_EQ(in(sides.base, "cat value.h notes"), "#define VALUE 1\nlater\n");
  EXPECT_EQ(in(builder().build_both({.base = "two", .revert = "two"}).head, "cat value.h"), "#define VALUE 1\n");
  sh("echo '#define VALUE 3' > value.h");
  EXPECT_THAT(failure_of([&] { builder().build_both({.revert = "two"}); }), HasSubstr("later edits conflict"));
}

}  // namespace
}  // namespace whyslow::revisions
