#include "collectors/results/results.h"

#include <random>

#include "collectors/results/quantity.h"
#include "support/failure.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow::results {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

std::string fixture(const std::string& name) {
  return read_file(testing::source_path("tests/collectors/results/fixtures") / name);
}

Report report_of(std::string_view text) { return parse(text, "file").value_or(Report{.format = "unknown"}); }

std::string failure_of(std::string_view text) {
  try {
    return report_of(text).format;
  } catch (const Failure& failure) {
    return failure.what();
  }
}

// Everything that a comparison uses.
std::string outline(const Report& report) {
  std::string text = report.format;
  for (const Score& score : report.scores) {
    text += "\n" + score.name + ::testing::PrintToString(score.params) + score.metric + score.unit + score.error +
            ::testing::PrintToString(score.values);
  }
  return text;
}

struct Expected {
  const char* file;
  const char* format;
  int scored;  // Main scores.
  int failed;
  const char* first_name;
  double first_value;  // In ns/op or ops/s.
};

constexpr Expected kExpected[] = {
    {"catch2.txt", "catch2-text", 4, 1, "fib <10>", 417.812},
    {"catch2.xml", "catch2-xml", 4, 1, "fib <10>", 1.12374e6},
    {"gbench.csv", "gbench-csv", 3, 1, "BM_fill/100000/repeats:3", 773.535},
    {"gbench.json", "gbench-json", 3, 1, "BM_fill/100000/repeats:3", 5285.48},
    {"gbench.txt", "gbench-text", 3, 1, "BM_fill/100000/repeats:3", 5290},
    {"go.txt", "gobench-text", 3, 1, "BenchmarkJoin-2", 144.3},
    {"hyperfine.json", "hyperfine-json", 2, 0, "sleep 0.001", 24814635},
    {"jmh.csv", "jmh-csv", 1, 0, "demo.Sums.repeat", 1148684.578},
    {"jmh.json", "jmh-json", 2, 0, "demo.Sums.repeat", 7022.293},
    {"jmh.txt", "jmh-text", 2, 1, "Sums.repeat", 7000},
    {"libtest.txt", "libtest-text", 1, 1, "sum_many", 14508.47},
    {"nanobench.json", "nanobench-json", 1, 0, "per byte", 2.73249},
    {"nanobench.txt", "nanobench-text", 2, 0, "fib 15", 2848.88},
    {"pytest.json", "pytest-json", 2, 0, "test_sum[10]", 457.333},
    {"pytest.txt", "pytest-text", 2, 0, "test_sum[10]", 457.333},
};

TEST(Formats, GiveTheirCasesInCommonUnits) {
  for (const Expected& expected : kExpected) {
    SCOPED_TRACE(expected.file);
    Report report = report_of(fixture(expected.file));
    EXPECT_EQ(report.format, expected.format);
    EXPECT_EQ(std::erase_if(report.scores, [](const Score& score) { return !score.error.empty(); }), expected.failed);
    std::erase_if(report.scores, [](const Score& score) { return score.secondary; });
    ASSERT_EQ(report.scores.size(), expected.scored);
    EXPECT_EQ(report.scores[0].name, expected.first_name);
    EXPECT_NEAR(report.scores[0].values[0] / expected.first_value, 1, 1e-5);
  }
}

TEST(Formats, IgnoreWhatEditorsAndLogsAdd) {
  for (const Expected& expected : kExpected) {
    SCOPED_TRACE(expected.file);
    const std::string text = replace_all(fixture(expected.file), "\r", "");
    const auto each_line = [&](const std::string& prefix) { return replace_all("\n" + text, "\n", "\n" + prefix); };
    for (const std::string& variant : {"\xef\xbb\xbf" + replace_all(text, "\n", "\r\n"), each_line("\x1b[0;32m"),
                                       each_line("[info] "), each_line("2026-03-01T12:00:00.1234567Z "),
                                       "[1/2] Linking\n{\"step\": 1}\n{oops\n" + text + "\ndone, in 3 s\n"}) {
      EXPECT_EQ(outline(report_of(variant)), outline(report_of(text))) << variant.substr(0, 60);
    }
  }
}

TEST(Formats, ReadDecimalCommas) {
  static const RE2 point(R"((\s\d+)\.(\d+(e[-+]\d+)?[\s,]))");
  for (const char* file : {"catch2.txt", "gbench.json", "gbench.txt", "go.txt", "jmh.txt"}) {
    std::string text = fixture(file);
    ASSERT_GT(RE2::GlobalReplace(&text, point, R"(\1,\2)"), 0);
    EXPECT_EQ(outline(report_of(text)), outline(report_of(fixture(file)))) << file;
  }
}

TEST(Formats, OrdinaryOutputIsInNone) {
  for (const char* text :
       {"", "ok\n", "Benchmark finished in 12 ms\n", "Benchmark 1 took 5 ns/op\n", "BenchmarkSuite 3 of 4\n",
        "time: [12:00:01] started\n", "test parse ... ok\ntest lex ... FAILED\n", "name,iterations,time\na,1,2\n",
        R"({"results": [{"command": "ls", "stddev": 2}]})", R"({"benchmarks": [{"name": "a", "time": 3}]})",
        R"({"real_time": 1, "cpu_time": 2, "stddev": )", "[1, 2, 3]\n", "<html><Catch>",
        "Benchmark  Time  Iterations\n"}) {
    EXPECT_EQ(failure_of(text), "unknown") << text;
  }
}

TEST(Formats, DamageIsNamedWithItsPlace) {
  const auto cut_after = [](const char* file, const std::string& part) {
    const std::string text = fixture(file);
    return failure_of(text.substr(0, text.find(part) + part.size()));
  };
  EXPECT_THAT(cut_after("gbench.json", "\"iterations\""), ::testing::ContainsRegex("file, line [0-9]+: .*cut short"));
  EXPECT_THAT(cut_after("gbench.csv", "0.769384"), HasSubstr("file, line 3:"));
  EXPECT_THAT(cut_after("gbench.txt", "7.24 us"), HasSubstr("file, line 6: this row is cut short"));
  EXPECT_THAT(cut_after("go.txt", "108.2"), HasSubstr("file, line 6:"));
  EXPECT_THAT(cut_after("jmh.txt", "avgt    4  292"), HasSubstr("cut short"));
  EXPECT_THAT(cut_after("catch2.xml", "<mean"), HasSubstr("cut short"));
  EXPECT_THAT(cut_after("libtest.txt", "14,5"), HasSubstr("file, line 5:"));
  EXPECT_THAT(failure_of(replace_all(fixture("jmh.json"), "\"scoreUnit\"", "\"unit\"")),
              HasSubstr("file, at [0].primaryMetric.scoreUnit: expected a string"));
  EXPECT_THAT(failure_of(R"({"primaryMetric":)" + std::string(100000, '[')), HasSubstr("nested more than 100 deep"));
}

TEST(Formats, RandomDamageGivesScoresOrAFailure) {
  std::mt19937 random(1);
  int refused = 0;
  for (const Expected& expected : kExpected) {
    for (int round = 0; round < 150; ++round) {
      std::string text = fixture(expected.file);
      const std::size_t at = random() % text.size();
      text.replace(at, round % 3 == 0 ? text.size() : random() % 20, round % 2, static_cast<char>(random()));
      try {
        for (const Score& score : report_of(text).scores) EXPECT_EQ(score.values.empty(), !score.error.empty());
      } catch (const Failure& failure) {
        EXPECT_THAT(failure.what(), ::testing::StartsWith("file"));
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(GoogleBenchmark, StatisticsStandInOnlyForAbsentRepetitions) {
  const Report report = report_of(fixture("gbench.txt"));
  ASSERT_EQ(report.scores.size(), 5);
  EXPECT_THAT(report.scores[0].values, ElementsAre(5290, 5290, 7240));
  EXPECT_TRUE(report.scores[0].within_process);
  EXPECT_EQ(report.scores[0].operations, 3 * 9291);
  EXPECT_NEAR(report.scores[1].values[0], 1.31578e11, 1e6);  // As in gbench.json, which is of the same run.
  EXPECT_EQ(report.scores[2].name, "BM_running_median");
  EXPECT_EQ(report.scores[3].name, "BM_only aggregates/repeats:3");
  EXPECT_THAT(report.scores[3].values, ElementsAre(1.09));
  EXPECT_EQ(report.scores[4].error, "no input");
}

TEST(GoogleBenchmark, ABenchmarkMayBeNamedLikeTheFitOfAComplexity) {
  for (const char* text :
       {R"({"benchmarks": [{"name": "BM_level_RMS", "iterations": 9, "real_time": 4, "cpu_time": 4},
                                              {"name": "BM_sort_RMS", "rms": 0.1}]})",
        "name,iterations,real_time,cpu_time,time_unit\nBM_level_RMS,9,4,4,ns\nBM_sort_RMS,,0.1,0.1,\n"}) {
    const Report report = report_of(text);
    ASSERT_EQ(report.scores.size(), 1) << text;
    EXPECT_EQ(report.scores[0].name, "BM_level_RMS");
  }
}

TEST(GoogleBenchmark, ThreadedTimesOfOldAndNewReleasesAreToldApart) {
  const auto settings_under = [](const std::string& version, const std::string& threads) {
    return report_of(
               R"({"context": {"library_version": ")" + version +
               R"("}, "benchmarks": [{"name": "BM", "iterations": 8, "real_time": 4, "cpu_time": 4, "threads": )" +
               threads + "}]}")
        .scores.at(0)
        .settings;
  };
  EXPECT_NE(settings_under("v1.8.5", "4"), settings_under("v1.9.0", "4"));
  EXPECT_EQ(settings_under("v1.9.0", "4"), settings_under("1.10.2-3-gabc", "4"));
  EXPECT_EQ(settings_under("v1.8.5", "1"), settings_under("v1.9.0", "1"));
}

TEST(Formats, AppendedRunsAreProcesses) {
  for (const char* file : {"gbench.json", "gbench.txt", "gbench.csv", "go.txt", "catch2.xml", "pytest.json"}) {
    const Report report = report_of(fixture(file) + "\n" + fixture(file));
    EXPECT_EQ(report.scores.at(0).values.size(), 2) << file;
    EXPECT_FALSE(report.scores.at(0).within_process) << file;
  }
}

TEST(Jmh, IterationsCollapsePerFork) {
  for (const char* file : {"jmh.json", "jmh.txt"}) {
    const Report report = report_of(fixture(file));
    EXPECT_EQ(report.scores.at(0).better, Direction::higher);
    const Score& time = report.scores.at(1);
    EXPECT_THAT(time.values, ElementsAre(DoubleNear(228857.5, 1), DoubleNear(355209.5, 1)));
    EXPECT_FALSE(time.within_process);
    EXPECT_THAT(time.params, ElementsAre(Pair("text", "a, b")));
  }
}

TEST(Jmh, APowerOfTenIsKnownToBeRough) {
  const Report report =
      report_of("Benchmark  Mode  Cnt   Score   Error  Units\nA.tiny     avgt    5  ≈ 10⁻⁹           s/op\n");
  EXPECT_THAT(report.scores.at(0).values, ElementsAre(DoubleNear(1, 1e-9)));
  EXPECT_GT(report.scores.at(0).resolution, 1);
}

TEST(Go, EqualNamesAreToldApartByPackage) {
  const Report report = report_of(fixture("go.txt"));
  EXPECT_THAT(report.scores.back().params, ElementsAre(Pair("in", "example.com/sums/b")));
  EXPECT_EQ(report.scores.at(2).metric, "hits/op");
  EXPECT_EQ(report.scores.at(2).better, Direction::unknown);
  EXPECT_THAT(report.scores.at(5).values, ElementsAre(766, 706.4));  // Its own output came before its figures.
}

TEST(Criterion, ReadsWrappedNamesAndNoPercentages) {
  const Report report = report_of(
      "sum/8                   time:   [1.5 µs 2.0 µs 2.5 µs]\n"
      "                 change:\n"
      "                        time:   [-5.0% -2.0% +1.0%] (p = 0.18 > 0.05)\n"
      "a name too long for its column\n"
      "                        time:   [450.0 ps 500.0 ps 1.0 ns]\n");
  EXPECT_EQ(outline(report),
            "criterion-text\nsum/8{}timens/op{ 2000 }\na name too long for its column{}timens/op{ 0.5 }");
}

TEST(Numbers, FollowTheFormatOnlyWhereAmbiguous) {
  const auto value = [](std::string_view text, ThreeDigits convention) {
    return parse_printed(text, convention).value_or(Printed{-1}).value;
  };
  for (const auto convention : {ThreeDigits::decimals, ThreeDigits::thousands}) {
    EXPECT_EQ(value("1,234.5", convention), 1234.5);
    EXPECT_EQ(value("1.234,5", convention), 1234.5);
    EXPECT_EQ(value("1,234,567", convention), 1234567);
    EXPECT_EQ(value("0,910", convention), 0.91);
    EXPECT_EQ(value("2,5e+03", convention), 2500);
    for (const char* wrong : {"", ".", "1,2,3", "12ms", "nan", "1e999"})
      EXPECT_EQ(value(wrong, convention), -1) << wrong;
  }
  EXPECT_EQ(value("1,234", ThreeDigits::decimals), 1.234);
  EXPECT_EQ(value("1,234", ThreeDigits::thousands), 1234);
}

}  // namespace
}  // namespace whyslow::results
