#include "tests/support/testing.h"

namespace whyslow::symbols {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kTailCalls = R"(
#include <stdlib.h>
#include <unistd.h>
#define KEEP __attribute__((noinline))
volatile int sink, choice = 1;
void* volatile block;
KEEP void spin(int n) { for (int i = 0; i < 150000000; ++i) sink = n; }
KEEP void other(int n) { sink = n * 3; }
static inline void inlined(int n) { sink = 1; spin(n); }
KEEP void second(int n) { sink = 2; inlined(n + 1); }
KEEP void first(int n) { if (choice) second(n + 2); else other(n); }
void (*volatile pointer)(int) = spin;
KEEP void indirect(int n) { if (choice) pointer(n); else other(n); }
KEEP void nap(void) { sink = 3; usleep(30000); }
KEEP void* make(int n) { sink = 4; return malloc(n); }
int main(int n, char** words) { first(n); indirect(n); nap(); block = make(n << 20); return 0; }
)";

class TailCalls : public testing::FolderTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(TailCalls, AreFramesAgain) {
  if (sh(std::string("command -v ") + GetParam() + " || true").empty()) GTEST_SKIP() << "the compiler is not installed";
  write_file(folder / "program.c", kTailCalls);
  sh(GetParam() + std::string(" -O2 -g program.c -o program"));
  const auto ran = run_whyslow({"profile", "--kind", "cpu,wall,alloc", "-o", "out", "--", "./program"});
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  const std::string cpu = read_file(folder / "out/cpu.folded");
  EXPECT_THAT(cpu, HasSubstr(";main;first;second;inlined;spin "));
  EXPECT_THAT(cpu, HasSubstr(";main;indirect;spin "));
  EXPECT_THAT(cpu, Not(ContainsRegex("main;spin|other;spin")));
  EXPECT_THAT(read_file(folder / "out/wall.folded"), HasSubstr(";main;nap;usleep;"));
  EXPECT_THAT(read_file(folder / "out/alloc.folded"), HasSubstr(";main;make"));
}

INSTANTIATE_TEST_SUITE_P(, TailCalls, ::testing::Values("gcc", "clang"));

// The two functions have the same code, and nearly all the time is spent in the second.
constexpr const char* kTwins = R"(
volatile int sink;
#define TWIN(name) __attribute__((noinline)) static int name(int depth, int rounds) { \
  if (depth > 0) sink = name(depth - 1, rounds); else for (int i = 0; i < rounds; ++i) sink = i; \
  return sink; }
TWIN(cold)
TWIN(hot)
int main(int n, char** words) { sink = cold(n, n); sink = hot(n, n * 400000000); return 0; }
)";

class MergedFunctions : public testing::FolderTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(MergedFunctions, HaveTheNameThatTheirCallerUsed) {
  write_file(folder / "program.c", kTwins);
  sh(std::string("gcc -O2 program.c -o program ") + GetParam());
  ASSERT_EQ(sh("nm program | awk '/ (cold|hot)$/ { print $1 }' | uniq | wc -l"), "1\n") << "they were not merged";
  for (const char* cache : {"empty", "filled"}) {
    const auto ran = run_whyslow({"profile", "--kind", "cpu", "-o", "out", "--", "./program"});
    ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
    EXPECT_THAT(read_file(folder / "out/cpu.folded"),
                ::testing::AllOf(HasSubstr(";main;hot;hot "), Not(HasSubstr("hot;cold"))))
        << cache;
  }
}

TEST_P(MergedFunctions, AreAllNamedAfterACallThroughAPointer) {
  write_file(folder / "program.cpp", R"(#include <cstdlib>
    void* volatile block;
    #define BODY { block = malloc(1 << 20); asm(""); }
    struct Shape { virtual void draw() = 0; };
    struct Circle : Shape { void draw() override; };
    struct Square : Shape { Square(); void draw() override; };
    void Circle::draw() BODY
    void Square::draw() BODY
    [[gnu::noipa]] Square::Square() { block = malloc(2 << 20); asm(""); }
    extern "C" void strong() { block = malloc(3 << 20); asm(""); }
    extern "C" [[gnu::weak, gnu::alias("strong")]] void strong_too();
    extern "C" [[gnu::alias("strong")]] void __strong();
    void (*volatile pointer)() = strong;
    int main() { Circle circle; Square square; Shape* volatile shape = &square; shape->draw(); pointer(); })");
  sh(std::string("g++ -O2 -ffunction-sections -fuse-ld=gold -Wl,--icf=all program.cpp -o program ") + GetParam());
  for (const char* cache : {"empty", "filled"}) {
    ASSERT_TRUE(run_whyslow({"profile", "--kind", "alloc", "-o", "out", "--", "./program"}).outcome.ok());
    EXPECT_THAT(read_file(folder / "out/alloc.folded"),
                ::testing::AllOf(HasSubstr(";main;Circle::draw | Square::draw 1048576"),
                                 HasSubstr(";main;Square::Square 2097152"), HasSubstr(";main;strong 3145728")))
        << cache;
  }
}

INSTANTIATE_TEST_SUITE_P(, MergedFunctions, ::testing::Values("-gdwarf-5", "-gdwarf-4"));

}  // namespace
}  // namespace whyslow::symbols
