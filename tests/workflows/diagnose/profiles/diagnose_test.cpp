#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The changes are sleeps, which a busy machine disturbs least.
class Diagnose : public FolderTest {
 protected:
  // Commits the program with CHANGE replaced by each text in turn.
  void commit_sides(const std::string& program, const std::string& base, const std::string& head) const {
    sh("git init -q repository");
    for (const auto& [tag, text] : {std::pair("base", base), std::pair("head", head)}) {
      write_file(
          folder / "repository/bench.c",
          "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n#define APART __attribute__((noipa))\n" +
              replace_all(program, "CHANGE", text));
      sh(std::string("cd repository && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -q "
                     "--allow-empty -m ") +
         tag + " && git tag " + tag);
    }
  }

  Result diagnose(std::vector<std::string> options, int status = 0) const {
    const std::string build = "cc -O1 -I" + source_path("include").string() + " bench.c -o bench";
    options.insert(options.begin(), {"diagnose", "--base", "base", "--head", "head", "--build", build, "-o", "../out"});
    options.insert(options.end(), {"--", "./bench"});
    const launch::Captured run = run_whyslow(options, "repository");
    EXPECT_EQ(run.outcome.code, status) << run.errors;
    return read_result(folder / "out");
  }
};

TEST_F(Diagnose, NamesTheEditedCallerAndExplainsItAgainFromTheFolder) {
  commit_sides(R"(APART void device(void) { usleep(10000); }
APART void flush(void) {
  for (int i = 0; i < CHANGE; ++i) device();
}
int main(void) { device(); flush(); }
)",
               "1", "15");
  const Case diagnosed = diagnose({"--budget", "10s", "--confirm-budget", "0"}).cases.at(0);
  ASSERT_EQ(diagnosed.verdict, Verdict::regressed);
  const Finding& finding = diagnosed.explanation.findings.at(0);
  EXPECT_EQ(finding.function, "flush");
  EXPECT_EQ(finding.certainty, Certainty::suspected);
  EXPECT_FALSE(fs::exists(folder / "out/undo.patch"));
  EXPECT_EQ(finding.file, "bench.c");
  EXPECT_EQ(finding.kind, Mechanism::blocked);
  EXPECT_EQ(finding.cause.value_or(Cause{}).line, 7);
  EXPECT_EQ(finding.cause.value_or(Cause{}).commit, trim(sh("git -C repository rev-parse head")));
  EXPECT_THAT(finding.head_lines.at(0).text, HasSubstr("i < 15"));
  EXPECT_TRUE(diagnosed.profiles.at(0).slowdown);

  ASSERT_EQ(run_whyslow({"diff", "out", "-o", "again"}).outcome.code, 0);
  const Finding again = read_result(folder / "again").cases.at(0).explanation.findings.at(0);
  EXPECT_EQ(again.function, "flush");
  EXPECT_NEAR(again.delta, finding.delta, 1e4);

  ASSERT_EQ(run_whyslow({"diff", "out/head", "out/base", "-o", "reverse"}).outcome.code, 0);
  const Case reverse = read_result(folder / "reverse").cases.at(0);
  EXPECT_EQ(reverse.verdict, Verdict::improved);
  EXPECT_LT(reverse.explanation.findings.at(0).delta, 0);
}

TEST_F(Diagnose, GivesEachPhaseItsOwnFindings) {
  commit_sides(R"(#include "whyslow.h"
APART void load(void) { usleep(30000); }
APART void deploy(void) { usleep(CHANGE); }
int main(void) {
  whyslow_begin();
  whyslow_phase("loading");
  load();
  whyslow_phase("deploying");
  deploy();
  whyslow_end(10);
}
)",
               "10000", "150000");
  const Result result = diagnose({"--runs", "10", "--kind", "cpu,wall", "--threshold", "50%"});
  ASSERT_EQ(result.cases.size(), 3);
  for (const Case& entry : result.cases) {
    if (entry.phase == "loading") {
      EXPECT_THAT(entry.explanation.findings, IsEmpty());
    } else {
      EXPECT_EQ(entry.explanation.findings.at(0).function, "deploy");
      EXPECT_NEAR(entry.explanation.findings.at(0).delta, 14e6, 5e6);
    }
  }
}

TEST_F(Diagnose, ShowsWhereAHeadHangs) {
  commit_sides("APART void await_reply(void) { usleep(CHANGE); }\nint main(void) { await_reply(); }\n", "1000",
               "90000000");
  const Case diagnosed = diagnose({"--timeout", "500ms", "--kind", "cpu,wall"}, 3).cases.at(0);
  EXPECT_EQ(diagnosed.explanation.findings.at(0).function, "await_reply");
  EXPECT_EQ(diagnosed.explanation.findings.at(0).certainty, Certainty::confirmed);
  EXPECT_THAT(diagnosed.explanation.remarks, Contains(HasSubstr("lower bound")));
}

TEST_F(Diagnose, FindsMemoryThatGrewWithoutAChangeInTime) {
  commit_sides(R"(char* volatile kept;
APART void remember(void) { kept = memset(malloc(CHANGE << 20), 1, CHANGE << 20); }
int main(void) { remember(); usleep(250000); }
)",
               "1", "12");
  const Explanation explanation = diagnose({"--runs", "4", "--threshold", "90%"}).cases.at(0).explanation;
  EXPECT_THAT(explanation.findings, IsEmpty());
  EXPECT_EQ(explanation.memory_findings.at(0).function, "remember");
  EXPECT_EQ(explanation.memory_findings.at(0).certainty, Certainty::confirmed);
  EXPECT_NEAR(explanation.memory_findings.at(0).delta, 11 << 20, 1 << 20);
}

TEST_F(Diagnose, TellsTheSlowModeFromTheFastOnOneRevision) {
  write_file(folder / "bench.c", R"(#include <stdio.h>
#include <unistd.h>
__attribute__((noipa)) void reconnect(void) { usleep(300000); }
int main(void) {
  if (unlink("turn") == 0) reconnect(); else fclose(fopen("turn", "w"));
  usleep(50000);
}
)");
  sh("cc -g bench.c -o bench");
  const launch::Captured run = run_whyslow({"diagnose", "--runs", "16", "--kind", "cpu,wall", "--", "./bench"});
  ASSERT_EQ(run.outcome.code, 0) << run.errors;
  const Explanation explanation = read_result(folder / "whyslow-out").cases.at(0).explanation;
  EXPECT_THAT(explanation.findings, IsEmpty());
  EXPECT_EQ(explanation.mode_findings.at(0).function, "reconnect");
}

}  // namespace
}  // namespace whyslow::testing
