#include "workflows/measure/settings/suite.h"

#include <random>

#include "support/failure.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

constexpr std::string_view kExampleSuite = R"(build = """
make
make -C {config_folder}"""
threshold = "5%"
kind = ["cpu", "alloc"]

[benchmarks.parse]
command = "./bench --parse '{size} items'"
params = { size = [10, 2.0, "many"], depth = 1 }
budget = 5

[benchmarks.emit]
command = ["./bench", "two words"]
threshold = "1%"

[suites]
core = ["emit"]
long = { benchmarks = ["parse"], budget = "10m", params.size = [1000] }
)";

class SuiteReading : public testing::FolderTest {
 protected:
  Settings read(std::string_view text, const std::string& suite = "") const {
    write_file(folder / "whyslow.toml", text);
    Settings settings;
    apply_suite(settings, suite, folder / "whyslow.toml");
    return settings;
  }

  std::string error(std::string_view text, const std::string& suite = "") const {
    try {
      read(text, suite);
    } catch (const Failure& failure) {
      return failure.what();
    }
    return "no failure";
  }
};

TEST_F(SuiteReading, KeepsTheFilesOrderAndInheritsDefaults) {
  const Settings settings = read(kExampleSuite);
  EXPECT_EQ(settings.build, "make\nmake -C " + folder.path().string());
  EXPECT_THAT(settings.kinds, ElementsAre(ProfileKind::cpu, ProfileKind::alloc));
  ASSERT_THAT(settings.benchmarks, ElementsAre(Field(&Benchmark::name, "parse"), Field(&Benchmark::name, "emit")));
  const Benchmark& parse = settings.benchmarks[0];
  EXPECT_THAT(parse.command, ElementsAre("./bench", "--parse", "{size} items"));
  EXPECT_THAT(parse.params.at(0).values, ElementsAre("10", "2.0", "many"));
  EXPECT_EQ(parse.budget, Seconds(5));
  EXPECT_EQ(parse.threshold, 0.05);
  EXPECT_EQ(settings.benchmarks[1].threshold, 0.01);
}

TEST_F(SuiteReading, ASuiteChoosesBenchmarksAndOverridesThem) {
  EXPECT_THAT(read(kExampleSuite, "core").benchmarks, ElementsAre(Field(&Benchmark::name, "emit")));
  EXPECT_EQ(read(std::string(kExampleSuite) + "default = 'emit'").benchmarks.size(), 1u);
  const Benchmark parse = read(kExampleSuite, "long").benchmarks.at(0);
  EXPECT_EQ(parse.budget, Seconds(600));
  EXPECT_THAT(parse.params,
              ElementsAre(Field(&Parameter::values, ElementsAre("1000")), Field(&Parameter::name, "depth")));
}

TEST_F(SuiteReading, ASharedParameterGoesToTheBenchmarksThatUseIt) {
  const Settings all = read(std::string(kExampleSuite) + "all = { params.size = [7] }", "all");
  EXPECT_THAT(all.benchmarks.at(0).params.at(0).values, ElementsAre("7"));
  EXPECT_TRUE(all.benchmarks.at(1).params.empty());
  EXPECT_TRUE(read("params.size = [7]\n" + std::string(kExampleSuite), "core").benchmarks.at(0).params.empty());
}

TEST_F(SuiteReading, AFileSavedOnWindowsReadsTheSame) {
  EXPECT_EQ(read("\xEF\xBB\xBF" + replace_all(std::string(kExampleSuite), "\n", "\r\n")).build,
            read(kExampleSuite).build);
}

TEST_F(SuiteReading, MistakesGetTheirLineAndTheNearestName) {
  EXPECT_THAT(error("\n\nbiuld = 'make'"), HasSubstr("whyslow.toml:3: unknown key 'biuld'. Did you mean 'build'?"));
  EXPECT_THAT(error("[benchmarks.a]\nCommand = 'x'"), HasSubstr(":2: unknown key 'Command'. Did you mean 'command'?"));
  EXPECT_THAT(error("[benchmarks.a]\nbuild = 'x'"), HasSubstr("belongs at the top"));
  EXPECT_THAT(error("[benchmarks.a]\nruns = 3"), HasSubstr(":1: a: it needs a command"));
  EXPECT_THAT(error("[[benchmarks]]"), HasSubstr("single brackets"));
  EXPECT_THAT(error("\nthreshold = 2"), HasSubstr(":2: threshold: '2' may mean"));
  EXPECT_THAT(error("\nbudget = 60s"), HasSubstr("whyslow.toml:2: "));
  EXPECT_THAT(error(std::string(kExampleSuite) + "other = ['prase']"), HasSubstr("Did you mean 'parse'?"));
  EXPECT_THAT(error(kExampleSuite, "cor"), HasSubstr("Did you mean 'core'?"));
}

TEST_F(SuiteReading, DamagedFilesAreReadOrRefusedWithTheirName) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text(kExampleSuite);
    for (int edit = 0; edit < 2; ++edit) text[random() % text.size()] = text[random() % text.size()];
    EXPECT_THAT(error(text), ::testing::AnyOf("no failure", HasSubstr("whyslow.toml:")));
  }
  EXPECT_THAT(error(replace_all(std::string(100'000, '.'), ".", "a.") + "a = 1"), HasSubstr("dots"));
}

TEST_F(SuiteReading, TheStartingFileIsValidAlsoWithItsExamplesSwitchedOn) {
  const std::string text = starting_suite(folder.path(), "echo \"a\\b\"\nmake", {"./my bench", "it's"});
  EXPECT_EQ(read(text).build, "echo \"a\\b\"\nmake");
  EXPECT_THAT(read(text).benchmarks.at(0).command, ElementsAre("./my bench", "it's"));
  std::string switched_on;
  for (const std::string_view line : split(text, "\n")) {
    const bool is_example = line.starts_with("# [") || (line.starts_with("# ") && contains(line, " = "));
    switched_on += std::string(line.substr(is_example ? 2 : 0)) + '\n';
  }
  EXPECT_EQ(read(switched_on, "long").benchmarks.size(), 2u);
}

}  // namespace
}  // namespace whyslow
