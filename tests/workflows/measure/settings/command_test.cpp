#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::HasSubstr;
using SuiteCommand = testing::FolderTest;

TEST_F(SuiteCommand, InitMakesTheBaseTheOnlyOptionNeededAlsoFromASubfolder) {
  sh("git init -q -b main; mkdir sub; git commit -q --allow-empty -m first");
  ASSERT_TRUE(run_whyslow({"init", "--build", "cp /bin/true bench", "--", "./bench"}, "sub").outcome.ok());
  const auto again = run_whyslow({"init"});
  EXPECT_EQ(again.outcome.code, 2);
  EXPECT_THAT(again.errors, HasSubstr("exists already"));

  const auto ran = run_whyslow({"compare", "--base", "main", "--runs", "2"}, "sub");
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  const Case entry = read_result(folder / "sub/whyslow-out").cases.at(0);
  EXPECT_EQ(entry.name, "bench");
  EXPECT_EQ(entry.head.value_or(SideScores()).samples.size(), 2u);
}

TEST_F(SuiteCommand, BenchmarksOfAnotherRepositoryAreBuiltAgainstEachRevisionAndNeverGoStale) {
  fs::copy(testing::source_path("examples/external"), folder / "two words", fs::copy_options::recursive);
  sh("cd 'two words/library'; git init -q -b main; git add -A; git commit -qm first\n"
     "sed -i 's/round < 1;/round < 8;/' checksum.c");
  const std::vector<std::string> call{"compare", "--base", "main", "--config", "../benchmarks/whyslow.toml"};
  const auto ran = run_whyslow(call, "two words/library");
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  EXPECT_EQ(read_result(folder / "two words/library/whyslow-out").cases.at(0).verdict, Verdict::regressed);

  sh("echo '#error edited' >> 'two words/benchmarks/bench.c'");
  EXPECT_THAT(run_whyslow(call, "two words/library").errors, HasSubstr("#error edited"));
}

}  // namespace
}  // namespace whyslow
