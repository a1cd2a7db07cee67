#include "workflows/measure/harness/marks.h"

#include <fmt/core.h>

#include <fstream>
#include <random>
#include <thread>

#include "support/temporary_folder.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow::harness {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

class MarksFile : public testing::FolderTest {
 protected:
  MarksFile() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

  // "@N" stands for N nanoseconds after the start.
  void append(const std::string& lines) const {
    std::ofstream file(folder / "marks", std::ios::app | std::ios::binary);
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (lines[at] != '@') {
        file << lines[at];
        continue;
      }
      std::size_t digits = 0;
      file << start + std::stoull(lines.substr(at + 1, 8), &digits);
      at += digits;
    }
  }

  ScoredRun score(const std::string& lines) {
    append(lines);
    ScoredRun run{.outcome = {.elapsed_ns = 2e6}};
    score_marks(reader.finish(run.outcome.elapsed_ns), run);
    return run;
  }

  MarksReader reader{folder / "marks"};
  const std::uint64_t start = std::chrono::steady_clock::now().time_since_epoch().count();
};

// By metric, or by phase.
std::map<std::string, double> values_of(const ScoredRun& run) {
  std::map<std::string, double> values;
  for (const Score& score : run.scores) values[score.phase.value_or(score.metric)] = score.value;
  return values;
}

TEST_F(MarksFile, RegionsAddUpAndOverlapsCountOnce) {
  const ScoredRun run = score("begin @100\nbegin @200\nend @300 1\nend @500 1\nbegin @900\nend @1100 4\n");
  EXPECT_THAT(values_of(run), ElementsAre(Pair("time", 100)));
  EXPECT_THAT(run.notes, Contains(HasSubstr("so short")));
}

TEST_F(MarksFile, PhasesOutsideARegionAreSetUp) {
  const ScoredRun run =
      score("phase @0 load\nbegin @1000\nphase @1000 a b\nphase @1200 c\nend @1800 2\nphase @1900 free\n");
  EXPECT_THAT(values_of(run), ElementsAre(Pair("a b", 100), Pair("c", 300), Pair("time", 400)));
}

TEST_F(MarksFile, PhasesAloneMakeTheMeasuredPart) {
  EXPECT_THAT(values_of(score("phase @100 a\nphase @300 b\nphase @400 a\nexit @450\n")),
              ElementsAre(Pair("a", 250), Pair("b", 100), Pair("time", 350)));
}

TEST_F(MarksFile, ReadsWhatOtherLanguagesAndLocalesWrite) {
  const ScoredRun run = score(
      "\xEF\xBB\xBF"
      "begin\t@0\r\n\r\nmetric 1,5 lower ms pause time\r\n  end  @1000  10");
  EXPECT_THAT(values_of(run), ElementsAre(Pair("pause time", 1.5e6), Pair("time", 100)));
}

TEST_F(MarksFile, LabelsTimesWhileTheProgramWrites) {
  append("begin @100\nphase @200 par");
  EXPECT_EQ(reader.phase_at(start + 50), "");
  EXPECT_EQ(reader.phase_at(start + 150), kMeasuredPhase);
  append("se\nend @300\n");
  reader.phase_at(UINT64_MAX);
  EXPECT_EQ(reader.phase_at(start + 250), "parse");
  EXPECT_EQ(reader.phase_at(start + 350), "");
}

TEST_F(MarksFile, GivesPercentilesByNearestRank) {
  const auto values = values_of(score("latency 900\nlatency 10 50\nlatency 20 45\nlatency 30 4\n"));
  EXPECT_THAT(values, ElementsAre(Pair("latency_max", 900), Pair("latency_p50", 10), Pair("latency_p95", 20),
                                  Pair("latency_p99", 30), Pair("throughput", 50'000), Pair("time", 2e6)));
}

TEST_F(MarksFile, ABacklogThatDrainsAfterAStallDidNotGrow) {
  EXPECT_EQ(score("backlog @1 2\nbacklog @2 500\nbacklog @3 3\n").usage.at("backlog_grew"), 0);
}

TEST_F(MarksFile, SeesABacklogGrow) {
  EXPECT_EQ(score("backlog @1 2\nbacklog @2 50\nbacklog @3 99\n").usage.at("backlog_grew"), 1);
}

TEST(BadMarks, MakeTheRunIncorrectAndSayWhy) {
  const TemporaryFolder folder;
  for (const auto& [lines, reason] : std::map<std::string, std::string>{{"invalid lost 3 items\n", "lost 3 items"},
                                                                        {"\nbegin soon\n", "line 2"},
                                                                        {"begin 12\n", "CLOCK_MONOTONIC"},
                                                                        {"metric nan lower s x\n", "line 1"},
                                                                        {std::string(1 << 20, 'x'), "line 1"}}) {
    write_file(folder / "marks", lines);
    ScoredRun run;
    score_marks(MarksReader(folder / "marks").finish(0), run);
    EXPECT_EQ(run.status, Status::incorrect);
    EXPECT_THAT(run.detail, HasSubstr(reason));
  }
}

TEST(BadMarks, NeverGiveAScoreThatIsNotANumber) {
  const std::vector<std::string> pieces{"begin @\n",
                                        "end @ 0\n",
                                        "end @ 1e308\n",
                                        "phase @ p\n",
                                        "phase @\n",
                                        "exit @\n",
                                        "latency 0 0\n",
                                        "latency 5 0.5\n",
                                        "latency 1 1e308\n",
                                        "backlog @ 1\n",
                                        "metric -1 lower s time\n",
                                        "metric 1e308 higher s m\n"};
  const TemporaryFolder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const fs::path file = folder / std::to_string(trial);
    MarksReader reader(file);
    std::string lines;
    for (int line = 0; line < 6; ++line) {
      lines += replace_all(pieces[random() % pieces.size()], "@",
                           std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()));
    }
    std::ofstream(file) << lines;
    ScoredRun run{.outcome = {.elapsed_ns = 1000}};
    score_marks(reader.finish(1000), run);
    EXPECT_NE(run.scores.empty(), run.status == Status::ok) << lines;
    for (const Score& score : run.scores) EXPECT_TRUE(std::isfinite(score.value)) << lines;
  }
}

using Header = testing::FolderTest;

TEST_F(Header, WorksFromStrictCAndCppInOneProgramAndIsSilentOutside) {
  write_file(folder / "record.c", R"(#include <whyslow.h>
void record(void) { uint64_t i; for (i = 1; i <= 1000; ++i) whyslow_latency(i * 1000); })");
  write_file(folder / "main.cpp", R"(#include <whyslow.h>
extern "C" void record();
int main() {
  whyslow_begin();
  whyslow_phase("two\nlines");
  record();
  whyslow_end(10);
  whyslow_latency(UINT64_MAX);
  whyslow_metric("hit rate", 0.25, "per cent", WHYSLOW_HIGHER_IS_BETTER);
})");
  const std::string flags =
      "-O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -I" + testing::source_path("include").string();
  sh(fmt::format("cc -std=c99 {0} -c record.c; c++ -std=c++11 -Wold-style-cast {0} main.cpp record.o -o bench", flags));
  EXPECT_EQ(sh("./bench; ls"), "bench\nmain.cpp\nrecord.c\nrecord.o\n");

  const launch::Command command = command_in_folder({"./bench"});
  const ScoredRun run = harness_for(command, "")->score({command, {}, home.path()});
  auto values = values_of(run);
  EXPECT_NEAR(values["latency_p50"], 501'000, 1000);
  EXPECT_NEAR(values["latency_p99"], 991'000, 2000);
  EXPECT_NEAR(values["latency_max"], 0x1p64, 0x1p55);
  EXPECT_EQ(values["hit rate"], 0.25);
  EXPECT_GT(values["two lines"], 0);
  EXPECT_LT(values["time"], run.outcome.elapsed_ns / 10);
}

TEST_F(Header, IsFoundByCMakeOnceInstalled) {
  write_file(folder / "user/bench.c", "#include <whyslow.h>\nint main(void) { whyslow_begin(); whyslow_end(1); }\n");
  write_file(folder / "user/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(whyslow REQUIRED)
add_executable(bench bench.c)
target_link_libraries(bench whyslow::marks))");
  // The folder's own script leaves no manifest in the build tree.
  const fs::path script = testing::whyslow_program().parent_path() / "workflows/measure/harness/cmake_install.cmake";
  sh(fmt::format(R"(cmake -DCMAKE_INSTALL_PREFIX="$PWD/prefix" -DCOMPONENT=header -P '{}'
cmake -S user -B built -DCMAKE_PREFIX_PATH="$PWD/prefix"; cmake --build built)",
                 script.string()));
  EXPECT_THAT(sh(": > marks; WHYSLOW_MARKS=marks built/bench; cat marks"), HasSubstr("\nend "));
}

}  // namespace
}  // namespace whyslow::harness
