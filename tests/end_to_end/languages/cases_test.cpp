#include <fmt/format.h>

#include "support/failure.h"
#include "support/text.h"
#include "tests/end_to_end/languages/toolchains.h"
#include "tests/profilers/profile_shares.h"
#include "workflows/measure/harness/harness.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

// In each project, the cases call `wanted` or `other`, and the set-up calls `prepare`.
class Cases : public ToolchainTest {
 protected:
  harness::Invocation invocation(harness::Selection selection = {}) {
    harness::Invocation made{command_in_folder(words), std::move(selection), home / std::to_string(++runs)};
    fs::create_directory(made.scratch);
    made.command.output = made.scratch / "output";
    made.command.errors = made.scratch / "errors";
    return made;
  }

  std::vector<std::string> list(std::vector<std::string> command) {
    words = std::move(command);
    driver = harness::harness_for(command_in_folder(words), "");
    std::vector<std::string> titles;
    for (const harness::Selection& selection : driver->list_cases(invocation())) {
      titles.push_back(selection.name);
      for (const auto& [name, value] : selection.params) titles.back() += fmt::format(" {}={}", name, value);
    }
    return titles;
  }

  void expect_case_alone(const harness::Selection& selection) {
    const harness::ScoredRun scored = driver->score(invocation(selection));
    ASSERT_EQ(scored.status, Status::ok) << scored.detail;
    ASSERT_EQ(std::ranges::count(scored.scores, false, &harness::Score::secondary), 1) << scored.outcome.describe();
    const harness::ProfiledRun run =
        driver->profile(invocation(selection), {.kinds = {ProfileKind::cpu, ProfileKind::wall}});
    const Capture& cpu = run.captures.at(ProfileKind::cpu);
    EXPECT_GT(share_under(cpu.profile, sample_type::cpu, "wanted"), 0.5);
    EXPECT_LT(
        share_under(cpu.profile, sample_type::cpu, "prepare") + share_under(cpu.profile, sample_type::cpu, "other"),
        0.3);
    EXPECT_LT(share_under(cpu.profile, sample_type::cpu, kTruncatedFrame), 0.1);
    // A count that is wrong is so by orders of magnitude, and a busy machine treats the two runs differently.
    const double each_ns = cpu.profile.total() / run.operations;
    EXPECT_LT(each_ns, 4 * scored.scores[0].value);
    EXPECT_GT(each_ns, scored.scores[0].value / 40);
  }

  std::vector<std::string> words;
  std::unique_ptr<harness::Harness> driver;
  int runs = 0;
};

TEST_F(Cases, OfGo) {
  SKIP_UNLESS("go version", "Go");
  write_file(folder / "go.mod", "module example.com/m\ngo 1.19\n");
  write_file(folder / "b/b_test.go", "package b\nimport \"testing\"\nfunc BenchmarkLock(b *testing.B) {}\n");
  write_file(folder / "a/data", "");
  write_file(folder / "a/a_test.go", R"go(package a
import ("os"; "sync"; "testing"; "time")
var sink int
var kept []byte
func spin(n int) { for i := 0; i < n; i++ { sink = sink*31%1000003 + i } }
func wanted() { spin(100000) }
func other() { spin(100000); kept = make([]byte, 65536) }
func prepare() { spin(20000000) }
func TestNever(t *testing.T) { t.Fatal("tests must not run") }
func BenchmarkSizes(b *testing.B) {
	if _, err := os.Stat("data"); err != nil { b.Fatal(err) }
	b.Run("n=(1)-8", func(b *testing.B) { prepare(); b.ResetTimer(); for i := 0; i < b.N; i++ { wanted() } })
	b.Run("n=(1)-80", func(b *testing.B) { for i := 0; i < b.N; i++ { other() } })
}
func hold(lock *sync.Mutex) { lock.Lock(); time.Sleep(time.Millisecond); lock.Unlock() }
func BenchmarkLock(b *testing.B) {
	var lock sync.Mutex
	b.SetParallelism(4)
	b.RunParallel(func(pb *testing.PB) { for pb.Next() { hold(&lock) } })
}
)go");
  EXPECT_THAT(
      list({"env", "A=1", "go", "test", "-bench=.", "./..."}),
      ElementsAre("BenchmarkSizes/n=(1)-8", "BenchmarkSizes/n=(1)-80", "BenchmarkLock in=a", "BenchmarkLock in=b"));
  expect_case_alone({"BenchmarkSizes/n=(1)-8"});

  harness::Invocation followed = invocation({"BenchmarkSizes/n=(1)-80"});
  followed.command.follow_activity = true;
  const harness::Score score = driver->score(followed).scores.at(0);
  EXPECT_LE(score.without_waits.value(), score.value);
  EXPECT_GT(score.by_cpu_time.value(), 0);

  harness::Invocation counted = invocation({"BenchmarkSizes/n=(1)-80"});
  counted.iterations = 2000;  // Go misses about 512 kB on each processor, before it takes the finer interval.
  const harness::ProfiledRun heap = driver->profile(counted, {.kinds = {ProfileKind::alloc}});
  const double bytes = total_under(heap.captures.at(ProfileKind::alloc).profile, sample_type::alloc_bytes, "other");
  EXPECT_NEAR(bytes / heap.operations / 65536, 1, 0.1);
  const harness::ProfiledRun locks =
      driver->profile(invocation({"BenchmarkLock", {{"in", "a"}}}), {.kinds = {ProfileKind::lock}});
  EXPECT_GT(
      total_under(locks.captures.at(ProfileKind::lock).profile, sample_type::lock_wait, "a.hold") / locks.operations,
      0.3e6);

  sh("go test -c -o b.test ./b");
  EXPECT_THAT(list({"./b.test", "-test.bench", "Lock", "-test.cpu=1,2"}),
              ElementsAre("BenchmarkLock cpu=1", "BenchmarkLock cpu=2"));
}

TEST_F(Cases, OfCriterionAndLibtest) {
  SKIP_UNLESS("cargo -V && ls -d /usr/share/cargo/registry/criterion-0*", "Cargo or Debian's Criterion");
  write_file(folder / ".cargo/config.toml",
             "[source.crates-io]\nreplace-with = 'debian'\n[source.debian]\ndirectory = '/usr/share/cargo/registry'\n");
  write_file(folder / "Cargo.toml", R"(package = { name = "m", version = "0.1.0", edition = "2021" }
dev-dependencies = { criterion = { version = "*", default-features = false } }
bench = [{ name = "statistical", harness = false }]
profile.release = { opt-level = 0, debug-assertions = false }
)");
  write_file(folder / "src/lib.rs", R"(#![feature(test)]
fn spin(n: u64) -> u64 { let (mut sum, mut at) = (7, 0); while at < n { sum = sum * 31 % 1000003; at += 1; } sum }
pub fn wanted() -> u64 { spin(20000) }
pub fn other() -> u64 { spin(20000) }
pub fn prepare() -> u64 { spin(5000000) }
#[cfg(test)] extern crate test;
#[bench] fn plain(b: &mut test::Bencher) { prepare(); b.iter(wanted) }
#[bench] fn plain_too(b: &mut test::Bencher) { b.iter(other) }
#[test] fn never() { panic!() }
)");
  write_file(folder / "benches/statistical.rs", R"rust(fn all(c: &mut criterion::Criterion) {
  m::prepare();
  c.bench_function("size/(1)", |b| b.iter(m::wanted));
  c.bench_function("size/(1)0", |b| b.iter(m::other));
}
criterion::criterion_group!(benches, all);
criterion::criterion_main!(benches);
)rust");
  EXPECT_THAT(list({"cargo", "bench", "--offline"}), ElementsAre("plain", "plain_too", "size/(1)", "size/(1)0"));
  expect_case_alone({"plain"});
  EXPECT_THAT(list({"cargo", "bench", "--offline", "size"}), ElementsAre("size/(1)", "size/(1)0"));
  expect_case_alone({"size/(1)"});
  EXPECT_FALSE(fs::exists(folder / "target/criterion"));
}

TEST(MedianOfBatches, HoldsWaitsForAProcessorOnlyIfTheBatchesAreLong) {
  const auto without_waits = [](double elapsed_ns) {
    launch::Outcome outcome{.elapsed_ns = elapsed_ns};
    outcome.activity.timeline = {{elapsed_ns, {.delay_ns = elapsed_ns / 2}}};
    harness::Score score{.value = 1000};
    harness::take_waits_out_of_median(score, 0.01, outcome);
    return score.without_waits;
  };
  EXPECT_EQ(without_waits(0.2e9), 1000);
  EXPECT_EQ(without_waits(5e9), 500);
}

TEST_F(Cases, OfPytestBenchmark) {
  SKIP_UNLESS(python() + " -c 'import pytest_benchmark'", "pytest-benchmark");
  write_file(folder / "test_plain.py", "def test_never(): assert False\n");
  write_file(folder / "test_speed.py", R"(import pytest
def spin(n): return sum(i * i for i in range(n))
def wanted(): return spin(20000)
def other(): return spin(20000)
def prepare(): return spin(3000000)
@pytest.mark.parametrize("work", [wanted, other], ids=["a b", "a"])
def test_work(benchmark, work):
    prepare()
    benchmark(work)
)");
  EXPECT_THAT(list({python(), "-m", "pytest"}), ElementsAre("test_work[a b]", "test_work[a]"));
  expect_case_alone({"test_work[a b]"});
  EXPECT_THAT(list({python(), "-m", "pytest", "test_plain.py"}), ElementsAre(""));
}

TEST_F(Cases, OfCatch2) {
  SKIP_UNLESS("ls /usr/include/catch2/catch.hpp || ls /usr/include/catch2/catch_all.hpp", "Catch2");
  write_file(folder / "a.cpp", R"(#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif
long spin(long n) { long sum = 7; while (n--) sum = sum * 31 % 1000003; return sum; }
long wanted() { return spin(50000); }
long other() { return spin(50000); }
long prepare() { return spin(5000000); }
TEST_CASE("sums, [all] of them*", "[speed]") {
  prepare();
  BENCHMARK("before") { return other(); };
  BENCHMARK("<the one>") { return wanted(); };
  BENCHMARK("after") { return other(); };
}
TEST_CASE("second", "[speed]") { BENCHMARK("after") { return other(); }; }
TEST_CASE("never") { FAIL(); }
)");
  sh("g++ a.cpp -o a $(test -e /usr/include/catch2/catch.hpp || echo -lCatch2Main -lCatch2)");
  EXPECT_THAT(list({"./a", "[speed]", "-r", "console"}),
              UnorderedElementsAre("before", "<the one>", "after in=sums, [all] of them*", "after in=second"));
  expect_case_alone({"<the one>"});
}

// The stand-ins do what the real tools do with these arguments.
TEST_F(Cases, OfJmhPluginsStopWithTheCommandThatWorks) {
  write_file(folder / "gradlew", R"(#!/bin/sh
[ "$*" = "--offline :core:jmhJar" ] && mkdir -p "lib/my core/build/libs" && cd "lib/my core/build/libs" && touch core-1.jar core-1-jmh.jar
)");
  write_file(folder / "sbt", R"(#!/bin/sh
[ "$3,$4" = "project all,clean; export bench/Jmh/fullClasspathAsJars" ] && touch "a b.jar" c.jar &&
  printf '\033[0J%s/a b.jar:%s/c.jar\n\033[0J' "$PWD" "$PWD"
)");
  sh("chmod +x gradlew sbt");
  const auto follow_advice = [&](const std::vector<std::string>& command) -> std::string {
    try {
      return list(command).at(0);
    } catch (const Failure& failure) {
      const std::string advice(split(failure.what(), "\n").at(1));
      return sh("set -- " + advice + R"(; sh -c "$2" && shift 3 && ls jmh-jars && printf '%s|' "$@")");
    }
  };
  EXPECT_EQ(follow_advice({"./gradlew", "--offline", ":core:jmh", "--jmhArgs=-i 3"}),
            "core-1-jmh.jar\njava|-cp|jmh-jars/*|org.openjdk.jmh.Main|-i|3|");
  EXPECT_EQ(follow_advice({"./sbt", "project all", "clean; bench/Jmh/run .*Parse"}),
            "a b.jar\nc.jar\njava|-cp|jmh-jars/*|org.openjdk.jmh.Main|.*Parse|");
  EXPECT_EQ(follow_advice({"./gradlew", "test"}), "");
}

}  // namespace
}  // namespace whyslow::testing
