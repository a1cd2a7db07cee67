#include "workflows/build/changes/find_changes.h"

#include "collectors/profile/languages.h"
#include "collectors/symbols/binary.h"
#include "support/failure.h"
#include "tests/support/testing.h"

namespace whyslow::changes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;

constexpr const char* kProgram = R"(#include "sizes.h"
#define KEEP __attribute__((noinline))
extern "C" int printf(const char*, ...);
volatile int sink;
struct Particle {
  int mass;
};
Particle particles[64];
static inline int mix(int v) { return v * 31 + sink; }
KEEP int hash_all(int n) {
  int h = 0;
  for (int i = 0; i < n; ++i) h += mix(i);
  return h;
}
KEEP void fill() {
  for (int i = 0; i < BUFFER; ++i) sink = i;
}
KEEP void log_line() { printf("%s %d\n", __FILE__, __LINE__); }
KEEP double scale(double v) { return v * 1.5; }
KEEP int weigh(int at) { return particles[at].mass; }
KEEP int apply(int n) {
  auto step = [](int v) { return v + sink + 1; };
  return step(n);
}
int main(int count, char**) {
  fill();
  log_line();
  return hash_all(count) + scale(count) + weigh(count) + apply(count);
}
)";

// As if every instruction had been sampled.
Profile profile_of_all_code(const fs::path& program) {
  Profile profile;
  auto file = symbols::ElfFile::open(program);
  if (!file) return profile;
  symbols::Binary binary(std::move(*file), program);
  for (const symbols::Symbol& symbol : binary.symbols().functions()) {
    for (std::uint64_t address = symbol.address; address < symbol.address + symbol.size; ++address) {
      StackId stack = StackId::root;
      for (const symbols::SourceFrame& frame : binary.map_at(address).chain_at(address)) {
        stack = profile.push(stack, profile.intern(Frame{profile.intern(frame.function), profile.intern(frame.file),
                                                         profile.intern(program.native()), frame.line, frame.start_line,
                                                         stack != StackId::root}));
      }
    }
  }
  return profile;
}

class FindChanges : public testing::FolderTest {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1);
    write_file(folder / "main.cpp", kProgram);
    write_file(folder / "sizes.h", "#include \"block.h\"\n#define BUFFER (BLOCK * 4)\n");
    write_file(folder / "block.h", "#define BLOCK 1000\n");
    write_file(folder / "build.sh", "g++ -g -O2 \"$PWD/main.cpp\" -o program\n");
  }

  revisions::Sides build_after(const std::string& edit, const std::string& build) const {
    sh("git init -q . && git add . && git commit -qm start && git tag base\n" + edit);
    return revisions::Builder(std::make_shared<revisions::Repository>(folder.path()), {.build = build})
        .build_both({.base = "base"});
  }

  void compare(const revisions::Sides& sides, const Profile& base, const Profile& head) {
    // Through JSON, as a saved run is.
    changes = parse_changes(to_json(find_changes({sides.base, {&base}}, {sides.head, {&head}})), "changes.json");
  }

  void compare_after(const std::string& edit) {
    const auto sides = build_after(edit, "sh build.sh");
    compare(sides, profile_of_all_code(sides.base.root / "program"), profile_of_all_code(sides.head.root / "program"));
  }

  const Function& function(const std::string& name) const {
    for (const Function& function : changes.functions) {
      if (function.latest().name == name) return function;
    }
    throw std::runtime_error("no function " + name + " in " + to_json(changes));
  }

  template <typename Status>
  std::vector<std::string> names_where(Status Function::*field, Status status) const {
    std::vector<std::string> names;
    for (const Function& function : changes.functions) {
      if (function.*field == status) names.push_back(function.latest().name);
    }
    return names;
  }
  std::vector<std::string> edited() const { return names_where(&Function::source, SourceChange::edited); }
  std::vector<std::string> differing() const { return names_where(&Function::code, CodeChange::differs); }

  Changes changes;
};

TEST_F(FindChanges, AnEditOfAnInlinedFunctionHasItsCommit) {
  compare_after(
      "sed -i 's/v \\* 31/v % 37/' main.cpp; git commit -qam 'Mix better'; echo x > NEWS; git add .; git commit -qm "
      "later");
  EXPECT_THAT(edited(), ElementsAre("mix"));
  EXPECT_THAT(differing(), ElementsAre("hash_all"));
  const Edit& edit = changes.edits.at(function("mix").edits.at(0));
  EXPECT_EQ(edit.subject, "Mix better");
  EXPECT_EQ(edit.line, 9);
  EXPECT_THAT(edit.hunk, ::testing::StartsWith("@@ -6,7 +6,7 @@ mix\n"));
  EXPECT_THAT(changes.base_lines["main.cpp"][9], HasSubstr("v * 31"));
  EXPECT_THAT(changes.head_lines["main.cpp"][9], HasSubstr("v % 37"));
  EXPECT_EQ(function("hash_all").head->last_line, 14);
  EXPECT_EQ(function("apply::{lambda}").code, CodeChange::identical);
}

class FindChangesWithFlags : public FindChanges, public ::testing::WithParamInterface<const char*> {};

TEST_P(FindChangesWithFlags, RenamesMovesAndShiftedLinesChangeNothing) {
  write_file(folder / "build.sh", std::string(GetParam()) + " -g -O2 \"$PWD/main.cpp\" -o program\n");
  if (sh("sh build.sh && rm program && echo built || true").empty()) GTEST_SKIP() << "the compiler is not installed";
  compare_after(R"(sed -i -e 's/hash_all/digest/; s/\bh\b\([ ;]\)/sum\1/g; 1a // New\n// lines' \
                     -e '4a KEEP int unused(int v) { return printf("%d", v) + sink; }' main.cpp)");
  EXPECT_THAT(edited(), IsEmpty());
  EXPECT_THAT(differing(), IsEmpty());
  EXPECT_EQ(function("digest").base->name, "hash_all");
  EXPECT_EQ(function("digest").source, SourceChange::cosmetic);
  EXPECT_EQ(function("log_line").code, CodeChange::moved);
  EXPECT_EQ(function("unused").source, SourceChange::added);
}

INSTANTIATE_TEST_SUITE_P(, FindChangesWithFlags,
                         ::testing::Values("g++", "g++ -fno-pie -no-pie", "clang++", "aarch64-linux-gnu-g++"));

TEST_F(FindChanges, AMacroReachesItsUsersThroughOthers) {
  compare_after("sed -i s/1000/9000/ block.h");
  EXPECT_THAT(edited(), IsEmpty());
  EXPECT_THAT(differing(), ElementsAre("fill"));
  ASSERT_EQ(changes.edits.size(), 1);
  EXPECT_THAT(changes.edits[0].declares, ElementsAre("BLOCK", "BUFFER"));
  EXPECT_EQ(changes.edits[0].commit, "");
  EXPECT_THAT(function("fill").uses, ElementsAre(0));
  EXPECT_THAT(function("main").uses, IsEmpty());
}

TEST_F(FindChanges, ANewFieldReachesTheUsersOfItsClass) {
  compare_after("sed -i '6a char name[60];' main.cpp");
  EXPECT_THAT(differing(), ElementsAre("weigh"));
  EXPECT_THAT(changes.edits.at(function("weigh").uses.at(0)).declares, IsSupersetOf({"name", "Particle", "particles"}));
}

TEST_F(FindChanges, ALambdaAndAFloatingConstantAreSeen) {
  compare_after("sed -i 's/sink + 1/sink + 2/; s/1\\.5/2.5/' main.cpp");
  EXPECT_THAT(edited(), ElementsAre("scale", "apply::{lambda}"));
  EXPECT_THAT(differing(), ElementsAre("scale", "apply"));
}

TEST_F(FindChanges, FlagsComeFromTheProgramAndTheBuildFile) {
  compare_after("sed -i 's/-O2/-O1 -DCHECKED=1/' build.sh; git commit -qam Check");
  ASSERT_EQ(changes.flags.size(), 1);
  EXPECT_THAT(changes.flags[0].removed, ElementsAre("-O2"));
  EXPECT_THAT(changes.flags[0].added, ElementsAre("-O1"));
  EXPECT_TRUE(changes.edits.at(0).build_file);
  EXPECT_THAT(changes.edits[0].declares, ElementsAre("CHECKED"));
  EXPECT_EQ(changes.edits[0].subject, "Check");
}

TEST_F(FindChanges, PrebuiltProgramsUseSourcesOnlyWhileTheyAreCurrent) {
  sh(R"(mkdir old new; cp *.* old; cp *.* new; sed -i 's/1\.5/2.5/' new/main.cpp; for d in old new; do (cd $d; sh build.sh); done)");
  const Profile base = profile_of_all_code(folder / "old/program");
  const Profile head = profile_of_all_code(folder / "new/program");
  compare({}, base, head);
  EXPECT_TRUE(changes.knows_source);
  EXPECT_THAT(edited(), ElementsAre("scale"));
  sh("touch -d tomorrow old/main.cpp");
  compare({}, base, head);
  EXPECT_FALSE(changes.knows_source);
  EXPECT_EQ(function("scale").source, SourceChange::unknown);
  EXPECT_THAT(differing(), ElementsAre("scale"));
  EXPECT_THAT(changes.base_lines, IsEmpty());
}

TEST_F(FindChanges, OverloadsWithoutSourceAreNotComparedWithEachOther) {
  sh(R"(printf 'int f(int v) { return v; }\nint f(long v) { return v * v; }\nint main() {}\n' > two.cpp
        g++ -g -O1 "$PWD/two.cpp" -o program; rm two.cpp)");
  std::array<Profile, 2> profiles;
  for (std::uint32_t line = 1; Profile & profile : profiles) {
    profile.intern(Frame{profile.intern("f"), profile.intern((folder / "two.cpp").native()),
                         profile.intern((folder / "program").native()), line, line});
    ++line;
  }
  compare({}, profiles[0], profiles[1]);
  EXPECT_EQ(function("f").code, CodeChange::identical);
}

TEST_F(FindChanges, JavaMethodsAreFoundInTheFileThatTheProfileNames) {
  write_file(folder / "src/p/Work.java",
             "package p;\nclass Work {\n int run() {\n  return 1;\n }\n int rest() { return 0; }\n}\n");
  const auto sides = build_after("sed -i 's/return 1/return 2/' src/p/Work.java", "");
  const auto profile_of = [](const revisions::BuiltSide& side) {
    Profile profile;
    const StringId file = profile.intern((side.root / "src/p/Work.java").native());
    profile.intern(Frame{.function = profile.intern("p.Work.run"), .file = file, .line = 4});
    profile.intern(Frame{.function = profile.intern("p.Work.rest"), .file = file});
    profile.intern(Frame{.function = profile.intern("java.util.HashMap.get"), .line = 4});
    return profile;
  };
  compare(sides, profile_of(sides.base), profile_of(sides.head));
  EXPECT_EQ(changes.functions.size(), 2);
  EXPECT_THAT(edited(), ElementsAre("p.Work.run"));
  EXPECT_EQ(function("p.Work.rest").head->file, "src/p/Work.java");
}

TEST_F(FindChanges, AnUnnamedCallbackDoesNotLendItsNameToTheFunctionAroundIt) {
  write_file(folder / "range.js", "function format(list) {\n  return list.map((part) => part + 1);\n}\n");
  const auto sides = build_after("sed -i 's/+ 1/+ 2/' range.js", "");
  const auto profile_of = [](const revisions::BuiltSide& side) {
    Profile profile;
    for (const char* name : {"<range.js>", "format"}) {
      profile.intern(Frame{.function = profile.intern(name),
                           .file = profile.intern((side.root / "range.js").native()),
                           .module = profile.intern(languages::kNode),
                           .line = 2});
    }
    return profile;
  };
  compare(sides, profile_of(sides.base), profile_of(sides.head));
  EXPECT_THAT(edited(), ElementsAre("format"));
}

TEST(ParseChanges, RefusesDamage) {
  Changes changes{.functions = {{.head = Definition{"f"}, .edits = {3}}}};
  for (const std::string& text : {std::string("{"), std::string("[]"), to_json(changes)}) {
    EXPECT_THROW(parse_changes(text, "changes.json"), Failure) << text;
  }
}

}  // namespace
}  // namespace whyslow::changes
