#include "support/temporary_folder.h"
#include "tests/workflows/build/repository_fixture.h"
#include "workflows/build/code_file.h"
#include "workflows/build/same_code.h"

namespace whyslow::revisions {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Bytecode, IsComparedLikeMachineCode) {
  const TemporaryFolder folder;
  write_file(folder / "a/A.class", "x");
  for (const std::string bytes : {"x", "y"}) {
    write_file(folder / "b/A.class", bytes);
    const CodeCheck check = check_code({}, {folder / "a/A.class"}, {}, {folder / "b/A.class"});
    EXPECT_EQ(check.identical, bytes == "x");
    EXPECT_THAT(check.unreadable, ElementsAre());
  }
}

class DebugInformation : public RepositoryTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(DebugInformation, IsAddedAndLeavesTheMachineCodeAlone) {
  sh(R"(printf 'project(p C)\nadd_executable(bench main.c value.c)\n' > CMakeLists.txt; git add -A; git commit -qm cmake)");
  recipe.build = GetParam();
  const std::string tool(split(recipe.build).front());
  if (!launch::capture({.words = launch::shell("command -v " + tool)}).outcome.ok()) GTEST_SKIP() << "needs " << tool;
  sh(recipe.build);
  const BuiltSide side = side_at("HEAD");
  const CodeFile plain(folder / "bench", folder.path());
  EXPECT_FALSE(plain.has_debug_information());
  EXPECT_THAT(in(side, "readelf --debug-dump=info bench"), HasSubstr("value.c"));
  EXPECT_TRUE(CodeFile(side.root / "bench", side.root).loads_same_as(plain));
  EXPECT_THAT(side.description.compiler, ::testing::ContainsRegex("[0-9]+\\.[0-9]+"));
}

INSTANTIATE_TEST_SUITE_P(
    Builds, DebugInformation,
    ::testing::Values("make CC=/usr/bin/gcc", "gcc -O2 -g0 -s -flto main.c value.c -o bench",
                      "clang -O2 -Werror -Xlinker -s main.c value.c -o bench",
                      "ccache --version && make CC='ccache gcc'", "env -i PATH=/usr/bin:/bin make",
                      "make CC=gcc-$(gcc -dumpversion) && install -s bench copy && objcopy -S copy bench",
                      "cmake -B out -DCMAKE_BUILD_TYPE=Release && make -C out && strip -o bench out/bench"));

// Its own releases are linked statically. This one would leave no object at all.
TEST_F(RepositoryTest, DebugInformationReachesACompilerBehindAStaticSccache) {
  sh(R"(echo 'int main(void) { return 1; }' | cc -static -xc - -o "$HOME/sccache")");
  recipe.build = "make CC=\"$HOME/sccache gcc\"";
  EXPECT_THAT(in(side_at("HEAD"), "readelf --debug-dump=info bench"), HasSubstr("value.c"));
}

class SameCode : public RepositoryTest {
 protected:
  static CodeCheck check(const Sides& sides) {
    return check_code(sides.base, {"/bin/sh", sides.base.root / "bench"}, sides.head,
                      {"/bin/sh", sides.head.root / "bench"});
  }
};

TEST_F(SameCode, IsRecognisedThroughPathsInStringsCodeAndRunpath) {
  sh(R"(echo 'void name(char* to) { __builtin_memcpy(to, __FILE__, sizeof __FILE__); } const char* file = __FILE__;' >> main.c
    git commit -qam paths; echo '// cosmetic' >> value.c)");
  recipe.build = R"(cc -O2 "$PWD/main.c" value.c -Wl,-rpath,"$PWD" -o bench)";
  const CodeCheck found = check(both("HEAD"));
  EXPECT_TRUE(found.identical);
  EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("identical machine code, though their sources differ (value.c)")));
  EXPECT_THAT(found.unreadable, ElementsAre());
}

TEST_F(SameCode, ASuiteFileIsNoDifferenceOfSources) {
  sh("echo > whyslow.toml");
  const Sides sides = both("HEAD");
  EXPECT_THAT(sides.warnings, ElementsAre(HasSubstr("the same sources")));
  EXPECT_THAT(check(sides).warnings, ElementsAre());
}

TEST_F(SameCode, OneChangedConstantIsOtherCode) { EXPECT_FALSE(check(both("one")).identical); }

TEST_F(SameCode, CodeFromTheUsersTreeOrTheOtherSideIsAnError) {
  const Sides sides = both("one");
  const auto base_loads = [&](const fs::path& file) {
    return failure_of([&] { check_code(sides.base, {file}, sides.head, {sides.head.root / "bench"}); });
  };
  EXPECT_THAT(base_loads(folder / "libvalue.so"), HasSubstr("from your working tree"));
  EXPECT_THAT(base_loads(sides.head.root / "bench"), HasSubstr("from the head's copy"));
}

TEST_F(SameCode, AnInstalledProgramIsSaidButAScriptIsNot) {
  const Sides sides = both("one");
  EXPECT_THAT(check_code(sides.base, {"/bin/ls"}, sides.head, {"/bin/ls"}).warnings,
              ElementsAre(HasSubstr("loads nothing")));
  EXPECT_THAT(check_code(sides.base, {"/bin/sh"}, sides.head, {"/bin/sh"}).warnings, ElementsAre());
}

TEST_F(SameCode, IsNotClaimedOfACommandThatWasStillBuilding) {
  const Sides sides = both("one");
  in(sides.head, "mkdir target");
  const CodeCheck found = check_code(sides.base, {"/bin/ls"}, sides.head, {"/bin/ls"});
  EXPECT_FALSE(found.identical);
  EXPECT_THAT(found.warnings, ElementsAre());
}

TEST_F(SameCode, DebugInformationIsMissedBehindBazelsLinkButNotInAScript) {
  recipe.build = R"(out=$(mktemp -dp "$HOME")/bazel-out/bin; mkdir -p $out; ln -s $out bazel-bin; echo : > run.sh
    tree=$PWD; cd $out; env -i PATH="$PATH" cc $tree/*.c -o bench)";
  const Sides sides = both("one");
  const auto unreadable = [&](const std::string& file) {
    return check_code(sides.base, {sides.base.root / file}, sides.head, {sides.head.root / file}).unreadable;
  };
  EXPECT_THAT(unreadable("bazel-bin/bench"),
              ElementsAre(::testing::ContainsRegex("^bazel-bin/bench has no.*--copt=-g")));
  EXPECT_THAT(unreadable("run.sh"), ElementsAre());
}

TEST_F(SameCode, PrebuiltProgramsAreCheckedToo) {
  sh("make; cp bench other");
  const auto with = [&](const std::string& command) {
    return check_code({.description = {.command = "./bench 1"}}, {folder / "bench"},
                      {.description = {.command = command}}, {folder / "other"});
  };
  EXPECT_THAT(with("./other 1").warnings, ElementsAre(HasSubstr("identical machine code")));
  EXPECT_THAT(with("./other 2").warnings, ElementsAre());
  EXPECT_THAT(with("./other 2").unreadable, ::testing::Contains(HasSubstr("other has no debug information")));
}

}  // namespace
}  // namespace whyslow::revisions
