// format-1/ holds what releases wrote (profile/ by 0.2.0, the rest by 0.1.0), without the files that are only for
// people. It must never be edited.

#include <nlohmann/json.hpp>

#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Format1 : public testing::FolderTest {
 protected:
  void SetUp() override {
    fs::copy(testing::source_path("tests/end_to_end/released/format-1"), folder.path(), fs::copy_options::recursive);
  }
};

TEST_F(Format1, EveryValueOfARunIsRead) {
  for (const char* name : {"run", "profile"}) {
    const auto read = nlohmann::json::parse(to_json(read_result(folder / name))).flatten();
    const auto stored = nlohmann::json::parse(read_file(folder / name / kResultFile)).flatten();
    for (const auto& item : stored.items())
      EXPECT_EQ(read.value(item.key(), nlohmann::json()), item.value()) << item.key();
  }

  const whyslow::Run run = read_run(folder / "run");
  const Capture& wall = run.captures.at(0).head.at(ProfileKind::wall);
  EXPECT_NEAR(wall.profile.total(), 71'394'978, 100);
  EXPECT_FALSE(wall.timeline.at(0).spans.empty());
  EXPECT_EQ(run.captures.at(0).base.size(), kProfileKinds.size());
}

TEST_F(Format1, TheRunIsExplainedAgainWithItsCause) {
  EXPECT_THAT(run_whyslow({"diff", "run"}).output, AllOf(HasSubstr("19.3 ms -> 73.3 ms"), HasSubstr("wait_for_device"),
                                                         HasSubstr("not confirmed; changed in 4ab94f0")));
}

TEST_F(Format1, EveryOtherCommandReadsIt) {
  const std::pair<std::string, std::string> calls[] = {
      {"compare run run", "73.3 ms -> 73.3 ms"},
      {"results run --format table", "73.3 ms"},
      {"annotate run", "file=bench.c,line=3"},
      {"merge run -o merged", "19.3 ms -> 73.3 ms"},
      {"diff run/base run/head", "19.3 ms -> 73.3 ms"},
      {"diff profile profile", "sleep"},
      {"history add run --store new", "profiles of 4ab94f0"},
      {"top profile/wall.pb.gz", "nanosleep"},
      {"convert run/head/wall.pb.gz -o a.folded; cat a.folded", "wait_for_device"},
      {"flamegraph run/head/wall.pb.gz -o a.svg; cat a.svg", "wait_for_device"}};
  for (const auto& [call, expected] : calls)
    EXPECT_THAT(sh(shell_line({{testing::whyslow_program()}}) + ' ' + call), HasSubstr(expected)) << call;
}

TEST_F(Format1, TheHistoryKeepsItsScoresAndProfiles) {
  EXPECT_THAT(run_whyslow({"history", "show", "--store", "history", "--json"}).output,
              AllOf(HasSubstr("[19316690.5,73253844.0]"), HasSubstr("Wait longer")));
  EXPECT_THAT(run_whyslow({"history", "diff", "1aba0b4", "4ab94f0", "--store", "history"}).output,
              HasSubstr("wait_for_device"));
}

TEST_F(Format1, ADamagedOrNewerRunIsRefusedByEveryCommandThatReadsIt) {
  sh(R"(cp -r run cut; truncate -s 900 cut/result.json; cp -r run torn; truncate -s 900 torn/head/wall.pb.gz
        cp -r run newer; sed -i 's/"schema": 1/"schema": 2/' newer/result.json)");
  const std::pair<std::string, std::string> faults[] = {
      {"cut", "cut/result.json"}, {"torn", "torn/head/wall.pb.gz"}, {"newer", "newer whyslow"}};
  for (const auto& [run, message] : faults) {
    for (const std::vector<std::string>& call :
         {std::vector<std::string>{"diff", "run", run}, {"merge", run, "-o", "out"}, {"history", "add", run}}) {
      const launch::Captured ran = run_whyslow(call);
      EXPECT_EQ(ran.outcome.code, 2) << shell_line(call);
      EXPECT_THAT(ran.errors, HasSubstr(message)) << shell_line(call);
    }
  }
}

}  // namespace
}  // namespace whyslow
