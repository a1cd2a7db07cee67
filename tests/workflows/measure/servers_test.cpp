#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

class Servers : public testing::FolderTest {
 protected:
  Case run_case(const std::vector<std::string>& arguments) const {
    const launch::Captured ran = run_whyslow(arguments);
    EXPECT_TRUE(ran.outcome.ok()) << ran.errors;
    EXPECT_THAT(ran.output, ::testing::Not(::testing::HasSubstr("Both sides ran")));
    return read_result(folder / "whyslow-out").cases.at(0);
  }
};

TEST_F(Servers, TheExamplesSlowdownIsFoundInItsServer) {
  fs::copy(testing::source_path("examples/key-value"), folder.path());
  sh("git init -q && git add . && git commit -qm 'Add a store' && git apply short-hash.patch");
  // The CPU time of client and server stays steady on a busy machine, where a request mostly waits for a processor.
  const Case lookups = run_case({"diagnose", "--base", "HEAD", "--metric", "cpu"});
  ASSERT_EQ(lookups.verdict, Verdict::regressed);
  EXPECT_THAT(lookups.explanation.findings.at(0).function, ::testing::AnyOf("store_get", "bucket_of"));
  EXPECT_GT(lookups.head->usage.at("server_cpu_time"), 2 * lookups.base->usage.at("server_cpu_time"));
  EXPECT_GT(lookups.head->usage.at("server_peak_memory"), 1e6);
  EXPECT_THAT(sh("grep -rh store_get whyslow-out --include='*cpu*.folded'"), ::testing::HasSubstr("[server server];"));
}

TEST_F(Servers, OneStartServesSeveralRunsThatMakeOneSample) {
  const std::string client = "sh -c 'echo run >> steps'";
  const Case entry = run_case({"compare", "--base-cmd", client, "--head-cmd", client, "--runs", "2", "--runs-per-setup",
                               "3", "--setup", "echo start >> steps; sleep 600 &", "--cleanup", "echo end >> steps"});
  EXPECT_EQ(entry.head->samples.size(), 2);
  const std::string sample = "start\nrun\nrun\nrun\nend\n";
  EXPECT_THAT(read_file(folder / "steps"), ::testing::EndsWith(sample + sample + sample + sample));
}

}  // namespace
}  // namespace whyslow
