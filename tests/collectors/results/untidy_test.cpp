// Files that a reader could misread in silence: shared names, other output inside a row, other forms, and cuts.

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "collectors/results/catch2_wrapping.h"
#include "collectors/results/results.h"
#include "support/failure.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow::results {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Report parsed(std::string_view text) { return parse(text, "file").value_or(Report{}); }

// "NAME=VALUE,VALUE" for each main score.
std::vector<std::string> rows_of(std::string_view text) {
  std::vector<std::string> rows;
  for (const Score& score : parsed(text).scores) {
    if (score.secondary) continue;
    std::string& row = rows.emplace_back(score.name + "=" + score.error);
    for (const double value : score.values) row += fmt::format("{}{:g}", row.ends_with('=') ? "" : ",", value);
  }
  return rows;
}

const std::string kGbenchHeader = "Benchmark      Time      CPU   Iterations\n";
const std::string kCsvHeader = "name,iterations,real_time,cpu_time,time_unit\n";
const std::string kJmhHeader = "Benchmark  Mode  Cnt  Score  Error  Units\n";
const std::string kCatch2Header = "benchmark name                       samples       iterations    estimated\n-----\n";
const std::string kPytestHeader = "--- benchmark: 2 tests ---\nName (time in ns)   Mean\n-----\n";

std::string catch2_row(std::string_view name, int mean, std::string_view after_counts = "") {
  return fmt::format("{0:<37}{1:>13} {1:>13} {2:>13} {3}\n{4:>47} ns {5:>13} {5:>13}\n{5:>50} {5:>13} {5:>13}\n\n",
                     name, 5, "1.2 ms", after_counts, mean, "3 ns");
}

std::string gbench_json_row(int family, int repetition, int time) {
  return fmt::format(
      R"({{"name":"a","family_index":{},"repetition_index":{},"iterations":9,"real_time":{},"cpu_time":1}})", family,
      repetition, time);
}

TEST(SharedNames, AreTwoBenchmarksInEveryFormat) {
  for (const std::string& text : std::vector<std::string>{
           R"({"benchmarks":[)" + gbench_json_row(1, 0, 4000) + "," + gbench_json_row(0, 0, 40) + "]}",
           kGbenchHeader + "a   40 ns   40 ns   9\na   4000 ns   4000 ns   9\n",
           std::string("Benchmark  Time  CPU  Iterations  x\na  40 ns  4 ns  9  1\n") +
               "Benchmark  Time  CPU  Iterations  y\na  4 us  4 ns  9  1\n",
           kCsvHeader + "a,9,40,40,ns\na,9,4,4,us\n",
           "Benchmark,Mode,Threads,Samples,Score,Unit\na,avgt,1,5,40,ns/op\na,avgt,1,5,4,us/op\n",
           kPytestHeader + "a   40.0\na   4,000.0\n-----\n",
           R"({"benchmarks":[{"name":"a","stats":{"mean":4e-8,"ld15iqr":1}},{"name":"a","stats":{"mean":4e-6}}]})",
           "command,mean,stddev,median,user,system,min,max\na,4e-8,0,0,0,0,0,0\na,4e-6,0,0,0,0,0,0\n",
           kCatch2Header + catch2_row("a", 40) + catch2_row("a", 4000)}) {
    EXPECT_THAT(rows_of(text), ElementsAre("a=40", "a #2=4000")) << text;
    EXPECT_THAT(parsed(text).warnings, ElementsAre(HasSubstr("Several benchmarks have one name: 'a'"))) << text;
  }
  EXPECT_THAT(rows_of(kJmhHeader + "o.B.a  avgt  5  40  ns/op\no.B.a  avgt  5  4  us/op\n"),
              ElementsAre("o.B.a=40", "o.B.a #2=4000"));
}

TEST(SharedNames, KeepTheirOwnRepetitionsAndCounters) {
  const std::string twice = "a,9,1,1,ns\na,9,3,3,ns\na_mean,2,2,2,ns\na_median,2,2,2,ns\na_stddev,2,1,1,ns\n";
  EXPECT_THAT(rows_of(kCsvHeader + "a,9,7,7,ns\n" + twice + twice), ElementsAre("a=7", "a #2=1,3", "a #3=1,3"));
  EXPECT_THAT(rows_of(R"({"benchmarks":[)" + gbench_json_row(0, 0, 1) + "," + gbench_json_row(0, 1, 3) + "]}"),
              ElementsAre("a=1,3"));
  const Report report = parsed(kGbenchHeader + "a  1 ns  1 ns  9\na  2 ns  2 ns  9 hits=5\n");
  EXPECT_EQ(report.scores.at(2).name, "a #2");
  EXPECT_THAT(rows_of(kCsvHeader + "a,9,1,1,ns\na,9,2,2,ns\na #2,9,3,3,ns\n"),
              ElementsAre("a=1", "a #2 #2=2", "a #2=3"));
}

TEST(SharedNames, OfCargoAreRunsOnlyWhereAllRepeat) {
  const auto row = [](const char* name, int time) {
    return fmt::format("test {} ... bench: {} ns/iter (+/- 1)\n", name, time);
  };
  EXPECT_THAT(rows_of(row("a", 1) + row("b", 2) + row("a", 3) + row("b", 4)), ElementsAre("a=1,3", "b=2,4"));
  EXPECT_THAT(rows_of(row("a", 1) + row("b", 2) + row("a", 3) + row("c", 4)),
              ElementsAre("a=1", "b=2", "a #2=3", "c=4"));
}

TEST(OtherOutput, InsideARowLosesNothing) {
  EXPECT_THAT(rows_of("test a/1 ... ERROR: no file\nall ok\nbench:  4,100 ns/iter (+/- 1)\n\ntest b ... hibench: 8 "
                      "ns/iter (+/- 2)\n"
                      "test c ... panicked\nFAILED\ntest d ... ok\ntest e ... \nhitest f ... bench: 3 ns/iter\n"),
              ElementsAre("a/1=4100", "b=8", "c=it failed", "e=it ended without a result", "f=3"));
  EXPECT_THAT(
      rows_of(
          "Benchmarking a: Warming up\nhiBenchmarking a: Analyzing\nhia  time:   [1 ns 2 ns 3 ns]\n"
          "Benchmarking long: Warming up\nBenchmarking long: Analyzing\nlong\nwarning\n     time:   [4 ns 5 ns 6 ns]\n"
          "Benchmarking dies: Warming up\n"),
      ElementsAre("a=2", "long=5", "dies=it ended without a result"));
  EXPECT_THAT(
      rows_of("hiBenchmarkA-2 \thihi     100\t  7.5 ns/op\nBenchmarkB-2 \t42\n     100\t  8 ns/op\nBenchmarkC-2 \t\n"
              "     100\t  9 ns/op\nBenchmarkD-2 \tpanic\nBenchmarkE-2 \t 100\t 1 ns/op\n"),
      ElementsAre("BenchmarkA-2=7.5", "BenchmarkB-2=8", "BenchmarkC-2=9", "BenchmarkD-2=it ended without a result",
                  "BenchmarkE-2=1"));
  EXPECT_THAT(rows_of(kCatch2Header + "hi\n" + fmt::format("{:<37}hi\nhi\n", "a") + catch2_row("", 42, "hi\nhi")),
              ElementsAre("a=42"));
  EXPECT_THAT(rows_of("| ns/op | op/s | err% | total | benchmark\nhi| 2.50 | 4.00 | 1.1% | 0.05 | `a`\n"),
              ElementsAre("a=2.5"));
}

TEST(OtherOutput, ThatBreaksARowIsSaid) {
  for (const std::string& text : std::vector<std::string>{
           kGbenchHeader + "a   4 ns   4 ns hi\n  9\nb   5 ns   5 ns   9\n",
           "BenchmarkA 1 5 ns/op\n     100\t  8 ns/op\n", "test a ... bench: 5 ns/iter\nbench: 6 ns/iter\n",
           "a  time:   [1 ns 2 ns 3 ns]\nb  time:   [1 ns 2 hi ns 3 ns]\n",
           kJmhHeader + "  avgt  5  4  ns/op\nB.a  avgt  5  40  ns/op\n",
           "| ns/op | op/s | err% | total | benchmark\n| 2.50 | 4.00 | hi\n| 2.50 | 4.00 | 1.1% | 0.05 | `a`\n"}) {
    EXPECT_THAT(parsed(text).warnings, ElementsAre(HasSubstr("Left out, as unreadable results: file, line 2"))) << text;
  }
  EXPECT_THAT(parsed("BenchmarkA 1 5 ns/op\ntest a ... bench: 5 ns/iter\n").warnings,
              ElementsAre(HasSubstr("libtest-text are left out")));
}

TEST(Units, NeedNotBeTime) {
  for (const char* text : {"test a ... bench: 2,835 cycles/iter (+/- 14)\n",
                           "a  time:  [2834.1 cycles 2835.0 cycles 2836.5 cycles]\n", "BenchmarkA 100 2835 cycles/op\n",
                           R"({"reason":"benchmark-complete","id":"a","typical":{"estimate":2835,"unit":"cycles"}})"}) {
    const Score score = parsed(text).scores.at(0);
    EXPECT_THAT(score.values, ElementsAre(2835)) << text;
    EXPECT_EQ(score.unit, "cycles/op");
    EXPECT_NE(score.metric, "time");
  }
}

TEST(Go, OnlyItsOwnSuffixIsNoPartOfAName) {
  const auto stems = [](std::string_view names) {
    std::string text;
    for (const std::string_view name : split(names)) text += fmt::format("Benchmark{} 1 5 ns/op\n", name);
    std::string found;
    for (const Score& score : parsed(text).scores) found += (found.empty() ? "" : " ") + score.short_name.substr(9);
    return found;
  };
  EXPECT_EQ(stems("A/size-64 B"), "A/size-64 B");
  EXPECT_EQ(stems("A/size-64-2 B-2"), "A/size-64 B");
  EXPECT_EQ(stems("A/size-64-2"), "A/size-64");
  EXPECT_EQ(stems("A/small-8 A/large-8"), "A/small A/large");
  EXPECT_EQ(stems("A/size-64 A/size-64-4 B B-4"), "A/size-64 A/size-64 B B");
  for (const char* sizes :
       {"A/size-64", "A/size-64 B/size-64", "A/size-64 A/size-128", "A/get-1 A/get-2 A/put-1 A/put-2", "A/x-64 A/y"})
    EXPECT_EQ(stems(sizes), sizes);
}

TEST(Forms, JsonEventsOfGoAndLibtest) {
  EXPECT_THAT(rows_of(R"({"Action":"output","Package":"p","Output":"BenchmarkA-4 \t"}
{"Action":"output","Package":"q","Output":"goos: linux\ngoarch: amd64\nPASS\n"}
{"Action":"output","Package":"p","Output":" 100\t 1250 ns/op\n"})"),
              ElementsAre("BenchmarkA-4=1250"));
  EXPECT_THAT(rows_of(R"({ "type": "test", "event": "started", "name": "a" }
{ "type": "bench", "name": "a", "median": 14.5, "deviation": 1 }
{ "type": "test", "name": "b", "event": "failed" })"),
              ElementsAre("a=14.5", "b=it failed"));
}

TEST(Forms, PytestWithoutTheMean) {
  const Score score =
      parsed("Name (time in us)   Min   Median\n-----\na   11.0 (1.0)   12.0 (1.0)\n-----\n").scores.at(0);
  EXPECT_THAT(score.values, ElementsAre(12000));
  EXPECT_EQ(score.settings.at(kStatistic), "Median");
}

TEST(Forms, HeadingsInAnyCase) {
  const std::string text = read_file(testing::source_path("tests/collectors/results/fixtures/gbench.csv"));
  const std::size_t end = text.find('\n');
  const Score rate = parsed(boost::to_upper_copy(text.substr(0, end)) + text.substr(end)).scores.at(1);
  EXPECT_EQ(rate.metric, "bytes_per_second");
  EXPECT_EQ(rate.unit, "B/s");
  EXPECT_EQ(rate.better, Direction::higher);
}

TEST(Catch2, WrappedNamesAreAsWritten) {
  const auto joined = [](std::vector<std::string_view> lines) { return catch2::unwrap(lines, 35); };
  EXPECT_EQ(joined({"one_long_name_that_has_no_space_in-", "side"}), "one_long_name_that_has_no_space_inside");
  EXPECT_EQ(joined({"std::unordered_map<std::string,", "int> find"}), "std::unordered_map<std::string, int> find");
  EXPECT_EQ(joined({"find a key of a hash map in std::", "unordered_map"}),
            "find a key of a hash map in std::unordered_map");
  EXPECT_EQ(joined({"a map that is both large and well-", "known"}), "a map that is both large and well-known");
  EXPECT_THAT(rows_of(kCatch2Header + "sort a shuffled vector of           100      2      8.4 ms\n"
                                      "integers      42 us    41 us    43 us\n     3 us    2 us    5 us\n"),
              ElementsAre("sort a shuffled vector of integers=42000"));
}

// Wherever a file is cut, it is refused, or each value read is one that the whole file has.
TEST(Cuts, NeverGiveAWrongValue) {
  for (const fs::path& file : fs::directory_iterator(testing::source_path("tests/collectors/results/fixtures"))) {
    if (file.extension() != ".txt" && file.extension() != ".csv") continue;
    const std::string text = read_file(file);
    const Report whole = parsed(text);
    EXPECT_THAT(whole.warnings, IsEmpty()) << file;
    for (std::size_t length = text.size() - std::min<std::size_t>(text.size(), 1500); length < text.size(); ++length) {
      Report cut;
      try {
        cut = parsed(text.substr(0, length));
      } catch (const Failure&) {
        continue;
      }
      for (const Score& score : cut.scores) {
        const bool is_in_whole = score.values.empty() || std::ranges::any_of(whole.scores, [&](const Score& other) {
                                   return other.metric == score.metric && other.unit == score.unit &&
                                          std::ranges::count(other.values, score.values.back()) > 0;
                                 });
        // A mean that ends the file cannot be told from a benchmark called so, which is then missing on the other side.
        EXPECT_TRUE(is_in_whole || score.name.ends_with("_mean") ||
                    contains(text.substr(0, length), score.name + "_median"))
            << file << " cut at " << length << ": " << score.name << " " << score.metric;
      }
    }
  }
}

TEST(Cuts, BetweenRowsAreSaidWhereTheHarnessMarksItsEnd) {
  for (const std::string& text : std::vector<std::string>{
           "goos: linux\nBenchmarkA 1 5 ns/op\n", "running 2 tests\ntest a ... bench: 5 ns/iter\n",
           kPytestHeader + "a   40.0\n", "-----\nSums\n-----\n" + kCatch2Header + catch2_row("a", 4)}) {
    EXPECT_THAT(parsed(text).warnings, ElementsAre(HasSubstr("file ends before"))) << text;
  }
}

}  // namespace
}  // namespace whyslow::results
