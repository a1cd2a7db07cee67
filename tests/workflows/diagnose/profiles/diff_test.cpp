#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::testing {
namespace {

class Diff : public FolderTest {
 protected:
  Explanation explain_files(const std::string& base, const std::string& head,
                            std::vector<std::string> options = {}) const {
    write_file(folder / "base.folded", base);
    write_file(folder / "head.folded", head);
    options.insert(options.begin(), {"diff", "base.folded", "head.folded"});
    const launch::Captured run = run_whyslow(options);
    EXPECT_EQ(run.outcome.code, 0) << run.errors;
    return read_result(folder / "whyslow-out").cases.at(0).explanation;
  }
};

TEST_F(Diff, ChargesLibraryTimeToItsCallerAndSaysWhatItAssumed) {
  const Explanation explanation = explain_files("main;parse 500\nmain;parse;malloc 1\nmain;emit 900\n",
                                                "main;parse 510\nmain;parse;malloc 400\nmain;emit 890\n");
  ASSERT_EQ(explanation.findings.size(), 1);
  EXPECT_EQ(explanation.findings[0].function, "parse");
  EXPECT_EQ(explanation.findings[0].kind, Mechanism::alloc);
  EXPECT_EQ(explanation.findings[0].changed, Changed::unknown);
  EXPECT_DOUBLE_EQ(explanation.findings[0].delta, 409);
  EXPECT_THAT(explanation.remarks, ::testing::Contains(::testing::HasSubstr("only the error of sampling")));
  EXPECT_THAT(explanation.remarks, ::testing::Contains(::testing::HasSubstr("--operations")));
}

TEST_F(Diff, FindsNothingInSamplingNoise) {
  EXPECT_THAT(explain_files("main;parse 500\nmain;emit 900\n", "main;parse 530\nmain;emit 880\n").findings,
              ::testing::IsEmpty());
}

TEST_F(Diff, NormalisesByOperations) {
  const auto findings =
      explain_files("main;parse 1000\nmain;emit 1000\n", "main;parse 1500\nmain;emit 500\n", {"--operations", "100,50"})
          .findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].function, "parse");
  EXPECT_DOUBLE_EQ(findings[0].delta, 20);
}

TEST_F(Diff, NeverReplacesARunThatItReads) {
  explain_files("main;parse 500\n", "main;parse 900\n");
  const std::string before = read_file(folder / "whyslow-out/result.json");
  EXPECT_EQ(run_whyslow({"diff", "whyslow-out/head", "whyslow-out/base", "-o", "whyslow-out"}).outcome.code, 2);
  EXPECT_EQ(run_whyslow({"diff", "whyslow-out/head", "whyslow-out/base"}).outcome.code, 0);
  EXPECT_EQ(read_file(folder / "whyslow-out/result.json"), before);
  EXPECT_LT(read_result(folder / "whyslow-diff").cases.at(0).explanation.findings.at(0).delta, 0);
}

TEST_F(Diff, KnowsWhatARunFoldersFoldedFilesHold) {
  ASSERT_TRUE(run_whyslow({"profile", "-o", "short", "--", "sleep", "0.05"}).outcome.ok());
  ASSERT_TRUE(run_whyslow({"profile", "-o", "long", "--", "sleep", "0.6"}).outcome.ok());
  ASSERT_TRUE(run_whyslow({"diff", "short/wall.folded", "long/wall.folded"}).outcome.ok());
  EXPECT_EQ(read_result(folder / "whyslow-out").cases.at(0).explanation.findings.at(0).kind, Mechanism::blocked);
  EXPECT_TRUE(fs::exists(folder / "whyslow-out/wall.diff.svg"));
}

TEST_F(Diff, RefusesWrongCallsAndWritesNothing) {
  write_file(folder / "one.folded", "main 1\n");
  sh("mkdir empty");
  for (const std::vector<std::string>& call :
       std::vector<std::vector<std::string>>{{"diff", "one.folded"},
                                             {"diff", "one.folded", "missing"},
                                             {"diff", "one.folded", "empty"},
                                             {"diff", "one.folded", "one.folded", "--operations", "0,1"}}) {
    EXPECT_EQ(run_whyslow(call).outcome.code, 2) << call.back();
  }
  EXPECT_FALSE(fs::exists(folder / "whyslow-out"));
}

}  // namespace
}  // namespace whyslow::testing
