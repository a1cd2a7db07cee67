#include <fmt/core.h>
#include <pwd.h>

#include <random>

#include "tests/workflows/build/repository_fixture.h"
#include "workflows/build/code_file.h"

namespace whyslow::revisions {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Incremental : public RepositoryTest {
 protected:
  // An assembler that counts its runs, through a descriptor, since a compiler that opens other files is not cached.
  Incremental() {
    sh(R"(mkdir "$HOME/tools"; printf '#!/bin/sh\necho >&7\nexec /usr/bin/as "$@"\n' > "$HOME/tools/as"
      chmod +x "$HOME/tools/as"; touch "$HOME/compiled")");
    build_with("make");
  }

  void build_with(const std::string& script) {
    recipe.build = R"(exec 7>> "$HOME/compiled"; export COMPILER_PATH="$HOME/tools"; )" + script;
  }
  // Since the last call.
  size_t compiled() const {
    return parse_number<size_t>(trim(sh(R"(wc -l < "$HOME/compiled"; : > "$HOME/compiled")"))).value_or(99);
  }
  bool has(const std::string& tool) const {
    return launch::capture({.words = launch::shell("command -v " + tool)}).outcome.ok();
  }
  static void expect_only_own_paths(const BuiltSide& side, const BuiltSide& other,
                                    const std::string& program = "bench") {
    const std::string bytes = read_file(side.root / program);
    EXPECT_TRUE(contains(bytes, side.root.native()));
    EXPECT_FALSE(contains(bytes, other.root.parent_path().filename().native().substr(4, 6)));
  }
  Variant variant_of(const BuiltSide& near, const std::string& edit, double seconds = 200) const {
    sh("git checkout -q .; git clean -qf\n" + edit);
    return near.builder->build_variant(near, working_tree(*near.repository).tree,
                                       std::chrono::duration<double>(seconds));
  }
};

TEST_F(Incremental, TheSecondSideCompilesOnlyWhatDiffersAndNamesItsOwnSources) {
  sh("echo '#warning kept' >> main.c; git commit -qam warn; git tag warns; echo '#define VALUE 3' > value.h");
  recipe.logs = home.path();
  const Sides sides = both("warns");
  EXPECT_EQ(compiled(), 3u);
  EXPECT_EQ(in(sides.head, "./bench"), "3");
  EXPECT_THAT(read_file(home / "build-head.log"), HasSubstr("#warning kept"));
  expect_only_own_paths(sides.head, sides.base);
}

TEST_F(Incremental, AddedAndRemovedFilesAndEditedBuildFilesCompileOnlyWhatDiffers) {
  const auto step = [&](const std::string& edit) {
    sh(edit + "; git add -A; git commit -qm step");
    const std::string symbols = in(side_at("HEAD", Builder::Use::passing), "nm bench");
    return fmt::format("{} {}", compiled(), contains(symbols, "extra") ? "with" : "without");
  };
  EXPECT_EQ(step("sed -i '1s/main.o value.o/$(patsubst %.c,%.o,$(wildcard *.c))/' Makefile"), "2 without");
  EXPECT_EQ(step("echo 'int extra;' > extra.c"), "1 with");
  EXPECT_EQ(step("echo '# comment' >> Makefile"), "0 with");
  EXPECT_EQ(step("rm extra.c"), "0 without");
  EXPECT_EQ(step("sed -i s/-O2/-O1/ Makefile"), "2 without");
}

TEST_F(Incremental, AGeneratedHeaderCountsAsChangedByItsContentAndNotItsPermissions) {
  sh(R"(sed -i '1i #include "made.h"' main.c; sed -i 's/value())/value() + MADE)/' main.c; git commit -qam made)");
  build_with(R"sh(echo >> "$HOME/builds"; line="#define MADE $(grep -c 4 value.h)"
    grep -qsx "$line" made.h || { echo "$line" > made.h; touch -d @1 made.h; }; chmod 644 made.h; make)sh");
  const auto step = [&](int value) {
    sh(fmt::format("echo '#define VALUE {}' > value.h; git commit -qam step; : > \"$HOME/builds\"", value));
    return in(side_at("HEAD", Builder::Use::passing), "./bench");
  };
  step(1);
  EXPECT_EQ(step(3), "3");
  EXPECT_EQ(read_file(home / "builds").size(), 1u);
  EXPECT_EQ(step(4), "5");
}

TEST_F(Incremental, AHeaderThatHidesAnotherIsNoticed) {
  sh("mkdir late; git mv value.h late; sed -i '$d; s/-O2/-Iearly -Ilate/' Makefile; git commit -qam move");
  EXPECT_EQ(in(side_at("HEAD", Builder::Use::passing), "./bench"), "2");
  sh("mkdir early; echo '#define VALUE 3' > early/value.h; git add -A; git commit -qm hide");
  EXPECT_EQ(in(side_at("HEAD", Builder::Use::passing), "./bench"), "3");
}

TEST_F(Incremental, TheCommitInEveryCommandCostsOnlyTheFilesThatUseIt) {
  sh(R"sh(sed -i 's/-O2/-DREVISION=\\"$(shell git rev-parse HEAD)\\"/' Makefile
    echo 'const char* revision = REVISION;' >> value.c; git commit -qam revision; git commit -q --allow-empty -m next)sh");
  side_at("HEAD~", Builder::Use::passing);
  const BuiltSide side = side_at("HEAD", Builder::Use::passing);
  EXPECT_EQ(compiled(), 3u);
  EXPECT_TRUE(contains(read_file(side.root / "bench"), side.description.commit));
}

// Compilers keep a path whole, cut it into moves, or compress it.
class PathsInCode : public Incremental, public ::testing::WithParamInterface<const char*> {};

TEST_P(PathsInCode, LeadToTheSidesOwnCopy) {
  if (!has(std::string(split(GetParam()).front()))) GTEST_SKIP() << "needs " << GetParam();
  sh(R"(echo 'int puts(const char*); int value(void);
    int main(void) { char file[] = __FILE__; puts(file); return value() == 0; }' > main.c
    git commit -qam paths; echo '#define VALUE 3' > value.h)");
  build_with(fmt::format(R"({0} -c "$PWD/main.c" && {0} -c value.c && {0} main.o value.o -o bench)", GetParam()));
  const Sides sides = both("HEAD");
  EXPECT_EQ(in(sides.head, "./bench"), (sides.head.root / "main.c\n").string());
  EXPECT_THAT(in(sides.head, "readelf --debug-dump=rawline,info bench"), Not(HasSubstr(sides.base.root.native())));
}

INSTANTIATE_TEST_SUITE_P(Compilers, PathsInCode,
                         ::testing::Values("gcc -O0", "gcc -O2", "gcc -O2 -gz", "gcc -O2 -flto", "clang -O2"));

TEST_F(Incremental, ObjectsForLinkTimeOptimisationAreShared) {
  build_with("make CC='gcc -flto -ffat-lto-objects'");
  side_at("one");
  const size_t whole = compiled();
  const Sides sides = both("one");
  EXPECT_EQ(compiled(), whole - 1);
  expect_only_own_paths(sides.head, sides.base);
}

TEST_F(Incremental, UsersOfAPrecompiledHeaderAreShared) {
  sh("echo '#define SHARED 1' > all.h; git add -A; git commit -qm header; echo '#define VALUE 3' > value.h");
  build_with("gcc -O2 -c all.h && make CC='gcc -include all.h -Winvalid-pch -Werror'");
  EXPECT_EQ(in(both("HEAD").head, "./bench"), "3");
  EXPECT_EQ(compiled(), 3u);
  sh("echo '#include \"value.h\"\n#undef VALUE\n#define VALUE 4' > all.h; sed -i 1d value.c; git commit -qam hidden");
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "4");
  sh("sed -i s/4/5/ all.h");
  EXPECT_EQ(in(both("HEAD").head, "./bench"), "5");
}

TEST_F(Incremental, ALongBuildOnOneCoreGetsAHint) {
  if (parse_number<int>(trim(sh("nproc"))) < 2) GTEST_SKIP() << "needs two cores";
  sh(R"(sed -i '2i sleep $PAUSE' "$HOME/tools/as")");
  build_with("PAUSE=5.1 make");
  ::testing::internal::CaptureStderr();
  side_at("one");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("used one core of"));
}

TEST_F(Incremental, AHeaderThatTheBuildInstallsBetweenTwoCompilationsIsNoticed) {
  sh(R"(mkdir "$HOME/early" late; git mv value.h late; echo '#include <value.h>' | tee probe.c | cat - value.c > new
    sed '2d' new > value.c; rm new; echo : > step.sh; git add -A; git commit -qm move; git tag plain
    echo 'echo "#define VALUE 7" > "$HOME/early/value.h"' > step.sh; git commit -qam install)");
  build_with(
      R"(cc="cc -I$HOME/early -Ilate"; $cc -c probe.c && sh step.sh && $cc -c value.c && cc main.c value.o -o bench)");
  EXPECT_EQ(in(side_at("plain"), "./bench"), "2");
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "7");
  recipe.build += R"(; rm "$HOME/early/value.h")";
  sh(R"(rm "$HOME/early/value.h")");
  EXPECT_EQ(in(side_at("HEAD"), "./bench"), "7");
}

TEST_F(Incremental, ADamagedObjectIsCompiledAgain) {
  side_at("one");
  sh(R"(for entry in "$XDG_CACHE_HOME"/whyslow/objects/*/*; do printf xxxx | dd of=$entry bs=1 seek=900 conv=notrunc status=none; done)");
  EXPECT_EQ(in(side_at("two"), "./bench"), "2");
  EXPECT_EQ(compiled(), 4u);
}

TEST_F(Incremental, VariantsAreUpdatedInPlaceAcrossFailuresAndLeaveNothing) {
  const std::string list_cache = R"(ls -R "$XDG_CACHE_HOME/whyslow/objects"; ls "$XDG_CACHE_HOME/whyslow/builds")";
  std::string before;
  {
    const BuiltSide head = side_at("HEAD");
    before = sh(list_cache);
    compiled();
    ::testing::internal::CaptureStderr();
    const auto output_of = [&](const Variant& variant) { return variant.side ? in(*variant.side, "./bench") : "none"; };
    EXPECT_EQ(output_of(variant_of(head, "echo '#define VALUE 5' > value.h")), "5");
    EXPECT_EQ(compiled(), 1u);
    const Variant broken = variant_of(head, "echo '#define VALUE 6' > value.h; echo 'not C' >> value.c");
    EXPECT_EQ(output_of(broken), "none");
    EXPECT_THAT(broken.log, ::testing::AllOf(HasSubstr("error"), Not(HasSubstr("main.c"))));
    const Variant kept = variant_of(head, "echo '#define VALUE 6' > value.h");
    EXPECT_THAT(kept.log, Not(HasSubstr("main.c")));
    const Variant same = variant_of(head, "");
    EXPECT_EQ(output_of(kept), "6");
    EXPECT_EQ(compiled(), 1u);
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    ASSERT_TRUE(same.side);
    EXPECT_EQ(same.side->root.native().size(), head.root.native().size());
    EXPECT_TRUE(CodeFile(same.side->root / "bench", same.side->root).loads_same_as({head.root / "bench", head.root}));
    const Variant slow = variant_of(head, R"(printf 'main.o: ; sleep 1000\n' >> Makefile)", 0.2);
    EXPECT_TRUE(slow.timed_out && !slow.side);
  }
  EXPECT_EQ(sh(list_cache), before);
}

TEST_F(Incremental, CargoGetsDebugInformationAndSharesLibraries) {
  setenv("RUSTUP_HOME", (fs::path(getpwuid(getuid())->pw_dir) / ".rustup").c_str(), 0);  // HOME is the test's own.
  if (!has("cargo")) GTEST_SKIP() << "needs cargo";
  sh(R"(mkdir -p src part/src; echo 'pub fn place() -> u32 { line!() }' > part/src/lib.rs
    package() { printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2018"\n' $1; }
    package part > part/Cargo.toml; (package bench; printf '[dependencies]\npart = { path = "part" }\n') > Cargo.toml
    echo 'fn main() { print!("{}", part::place() + 1); }' > src/main.rs; git add -A; git commit -qm rust
    sed -i 's/+ 1/+ 2/' src/main.rs)");
  recipe.build = "cargo build --release --offline";
  const Sides sides = both("HEAD");
  EXPECT_EQ(in(sides.head, "target/release/bench"), "3");
  EXPECT_TRUE(CodeFile(sides.head.root / "target/release/bench", sides.head.root).is_compiled_from("src/main.rs"));
  expect_only_own_paths(sides.head, sides.base, "target/release/bench");
  EXPECT_EQ(trim(sh(R"(ls "$XDG_CACHE_HOME"/whyslow/objects/*/* | wc -l)")), "1");
}

TEST_F(Incremental, AnArchiveThatGetsOnlyItsNewerMembersIsUpdatedInPlace) {
  sh(R"(printf '%s\n' 'bench: all.a; cc $^ -o $@' 'all.a: main.o value.o; ar rc $@ $?' 'value.o: value.h' > Makefile
    git commit -qam archive; echo '#define VALUE 3' > value.h; git commit -qam three)");
  build_with(R"(echo >> "$HOME/builds"; make)");
  side_at("HEAD~", Builder::Use::passing);
  EXPECT_EQ(in(side_at("HEAD", Builder::Use::passing), "./bench"), "3");
  EXPECT_EQ(read_file(home / "builds").size(), 2u);
}

TEST_F(Incremental, AnArchiveThatIsAppendedToIsMadeAgain) {
  sh(R"(printf '%s\n' 'bench: all.a; cc $^ -o $@' 'all.a: main.o value.o; ar qc $@ $?' 'value.o: value.h' > Makefile
    git commit -qam archive; echo '#define VALUE 3' > value.h; git commit -qam three)");
  side_at("HEAD~", Builder::Use::passing);
  EXPECT_EQ(in(side_at("HEAD", Builder::Use::passing), "./bench"), "3");
}

class CMakeCache : public Incremental {
 protected:
  void commit_project(const std::string& lines) {
    write_file(folder / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n" + lines +
                                              "\nadd_executable(bench main.c value.c)\n");
    sh("git add -A; git commit -qm cmake");
    recipe.build = "cmake -B out && make -C out";
    recipe.logs = home.path();
  }
};

TEST_F(CMakeCache, OfTheBaseSparesTheHeadItsChecks) {
  commit_project("");
  sh("echo '#define VALUE 3' > value.h");
  const Sides sides = both("HEAD");
  EXPECT_EQ(in(sides.head, "out/bench"), "3");
  EXPECT_THAT(read_file(home / "build-base.log"), HasSubstr("compiler identification"));
  EXPECT_THAT(read_file(home / "build-head.log"), Not(HasSubstr("compiler identification")));
  expect_only_own_paths(sides.head, sides.base, "out/bench");
}

TEST_F(CMakeCache, ASourceThatIsAddedToAListOrAGlobIsAnUpdateInPlace) {
  commit_project(R"(file(GLOB found parts/*.c)
    list(LENGTH found count)
    set_source_files_properties(value.c PROPERTIES COMPILE_DEFINITIONS PARTS=${count})
    add_library(listed STATIC first.c)
    link_libraries(listed)
    add_library(globbed STATIC ${found}))");
  sh("mkdir parts; echo 'int first;' | tee first.c > parts/one.c; echo '#define VALUE PARTS' > value.h");
  const auto step = [&](const std::string& edit) {
    sh(edit + "; git add -A; git commit -qm step");
    return side_at("HEAD", Builder::Use::passing);
  };
  step(":");
  EXPECT_THAT(
      in(step("echo 'int second;' > second.c; sed -i 's/first.c/& second.c/' CMakeLists.txt"), "ar t out/liblisted.a"),
      "first.c.o\nsecond.c.o\n");
  EXPECT_THAT(read_file(home / "build-head.log"), Not(HasSubstr("main.c")));
  step("echo 'int third;' >> first.c");
  EXPECT_THAT(read_file(home / "build-head.log"), Not(HasSubstr("main.c")));
  EXPECT_EQ(in(step("echo 'int two;' > parts/two.c"), "out/bench"), "2");
}

TEST_F(CMakeCache, IsNotKeptWhereItHoldsTheListOfSources) {
  sh("mkdir parts; echo 'int one;' > parts/one.c");
  commit_project(
      "file(GLOB found parts/*.c)\nset(PARTS ${found} CACHE STRING parts)\nadd_library(parts STATIC ${PARTS})");
  side_at("HEAD", Builder::Use::passing);
  sh("echo 'int two;' > parts/two.c; git add -A; git commit -qm two");
  EXPECT_EQ(in(side_at("HEAD", Builder::Use::passing), "ar t out/libparts.a"), "one.c.o\ntwo.c.o\n");
}

TEST_F(CMakeCache, IsNotUsedWhereACheckReadsTheEdit) {
  commit_project(R"(include(CheckSymbolExists)
    check_symbol_exists(FAST ${CMAKE_SOURCE_DIR}/value.h IS_FAST)
    if(IS_FAST)
      add_compile_definitions(BONUS=10)
    endif())");
  sh(R"(printf '#define FAST\n#ifndef BONUS\n#define BONUS 0\n#endif\n#define VALUE BONUS\n' > value.h)");
  EXPECT_EQ(in(both("HEAD").head, "out/bench"), "10");
}

// Each uses an option before it is declared, so only a second run of CMake finds it set.
class SecondRunOfCMake : public CMakeCache, public ::testing::WithParamInterface<const char*> {};

TEST_P(SecondRunOfCMake, NeverGivesOtherCodeThanAFirstRun) {
  sh(R"(echo '#cmakedefine LATE' > late.in; sed -i '1a #include "out/late.h"' main.c
    sed -i '2a #ifdef LATE\n#define value() 0\n#endif' main.c; echo 'int zero(void) { return 0; }' >> main.c)");
  commit_project(fmt::format("file(TOUCH out/late.h)\n{}\noption(LATE late ON)", GetParam()));
  sh("echo '#define VALUE 3' > value.h");
  EXPECT_EQ(in(both("HEAD").head, "out/bench"), "3");
  sh("echo '#define VALUE 4' > value.h");
  EXPECT_EQ(in(both("HEAD").head, "out/bench"), "4");
}

INSTANTIATE_TEST_SUITE_P(
    Uses, SecondRunOfCMake,
    ::testing::Values("if(LATE)\nset_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS LATE)\nendif()",
                      "configure_file(late.in late.h)",
                      "if(LATE)\nlink_libraries(-Wl,--wrap=value,--defsym=__wrap_value=zero)\nendif()"));

// A makefile with the usual faults: it lists no headers, keeps members in its archive, and misses changed flags.
class RandomEdits : public Incremental, public ::testing::WithParamInterface<unsigned> {
 protected:
  std::string next_edit() {
    const unsigned file = random() % 4;
    const unsigned value = random() % 3;  // Few, so that earlier states come back.
    const std::string edits[] = {
        fmt::format("printf '#include <a.h>\\nint f{0}(void) {{ return A + FLAG + {1}; }}\\n' > parts/{0}.c", file,
                    value),
        fmt::format("echo '/* {} */' >> parts/0.c", value),
        fmt::format("rm -f parts/{}.c", file + 1),
        fmt::format("printf '#include <table.h>\\n#define A (TABLE + {})\\n' > late/a.h", value),
        fmt::format("mkdir -p early; echo '#define A {}' > early/a.h", value + 10),
        "rm -rf early",
        fmt::format("echo '#define TABLE {}' > table.{}", value, file % 2 == 0 ? "txt" : "inc"),
        fmt::format("sed -i 's/-DFLAG=[0-9]/-DFLAG={}/' Makefile", value),
        value == 0 ? "rm -f local.mk" : fmt::format("echo 'CFLAGS += -O{}' > local.mk", value),
        value == 0 ? "rm -f fast.flag" : "touch fast.flag",
        value == 0 ? "echo '#error broken' >> parts/0.c" : "sed -i /error/d parts/0.c"};
    return edits[random() % std::size(edits)];
  }

  std::mt19937 random{GetParam()};
};

TEST_P(RandomEdits, GiveTheCodeOfABuildFromNothing) {
  sh(R"(git rm -q *.c *.h; mkdir parts late; echo '#define TABLE 0' | tee table.txt > table.inc
    printf '#include <table.h>\n#define A TABLE\n' > late/a.h; echo 'int main(void) {}' > main.c
    for n in 0 1 2; do printf '#include <a.h>\nint f%s(void) { return A + FLAG; }\n' $n > parts/$n.c; done
    printf '%s\n' 'CFLAGS = -w -I. -Iearly -Ilate -DFLAG=0 $(if $(wildcard *.flag),-fno-omit-frame-pointer -fPIC -fwrapv)' \
      '-include local.mk' 'bench: main.o all.a; cc main.o -Wl,--whole-archive all.a -Wl,--no-whole-archive -o $@' \
      'all.a: $(patsubst %.c,%.o,$(sort $(wildcard parts/*.c))); ar rc $@ $^' 'main.o: | table.h' \
      'table.h: ; cat table.txt table.inc > $@' > Makefile
    git add -A; git commit -qm start)");
  const BuiltSide start = side_at("HEAD");
  for (int step = 0; step < 14; ++step) {
    const std::string edit = next_edit();
    SCOPED_TRACE(fmt::format("step {}: {}", step, edit));
    sh(edit + "\ngit add -A; git commit -q --allow-empty -m step");
    const bool builds =
        sh(R"(rm -rf "$HOME/plain"; cp -r . "$HOME/plain"; make -C "$HOME/plain" >/dev/null 2>&1 || echo no)").empty();
    const auto expect_plain_code = [&](const BuiltSide& side) {
      EXPECT_TRUE(CodeFile(side.root / "bench", side.root).loads_same_as({home / "plain/bench", {}}));
    };
    const Variant variant =
        start.builder->build_variant(start, working_tree(*start.repository).tree, std::chrono::minutes(4));
    ASSERT_EQ(variant.side.has_value(), builds) << variant.log;
    if (variant.side) expect_plain_code(*variant.side);
    if (builds) expect_plain_code(side_at("HEAD", Builder::Use::passing));
    if (!builds && random() % 2 == 0) sh("sed -i /error/d parts/0.c");
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomEdits, ::testing::Range(0u, 3u));

}  // namespace
}  // namespace whyslow::revisions
