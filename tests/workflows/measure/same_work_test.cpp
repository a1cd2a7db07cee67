#include <fmt/core.h>

#include "tests/workflows/measure/comparing.h"

namespace whyslow {
namespace {

// A repository whose program reads a data file and loads a plugin, and a script that runs it.
class EditedRepository : public Comparing {
 protected:
  EditedRepository() {
    write_file(folder / "main.c", R"(#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
static const volatile int table[] = {1, 2};
int main(int count, char** words) {
  if (count > 1 && words[1][0] == 'r') fclose(fopen(words[2], "r"));
  if (count > 1 && words[1][0] == 'l' && !dlopen(words[2], RTLD_NOW)) return 1;
  if (getenv("RARELY")) fopen("rare.txt", "r");
  printf("BenchmarkWork 100 5 ns/op\n");
  return table[count % 2] == 9 ? puts(__FILE__) : 0;
})");
    sh(R"(git init -q .; mkdir inputs; echo 1 | tee data.txt other.txt rare.txt inputs/a > README; ln -s data.txt link
          echo 'int plugin = 1;' > plugin.c; printf '#!/bin/sh\n./main "$@"\n' > run; chmod +x run
          git add .; git commit -qm base)");
  }

  bool is_measured_after(const std::string& edit, const std::string& command, std::vector<std::string> options = {}) {
    sh("git checkout -q .; git clean -qfd inputs; " + edit);
    options.insert(options.end(),
                   {"--base", "HEAD", "--build", "cc -g $PWD/main.c -o main; cc -g -shared plugin.c -o plugin.so", "--",
                    "sh", "-c", command});
    compare_with(options);
    EXPECT_EQ(status, 0) << ran.errors;
    EXPECT_EQ(entry().verdict, Verdict::unchanged) << edit;
    EXPECT_EQ(entry().head->samples.empty(), entry().scoring == Scoring::not_measured);
    return entry().scoring != Scoring::not_measured;
  }
};

TEST_F(EditedRepository, IsNotMeasuredWhereNothingThatRunsDiffers) {
  const std::string harmless = "sed -i '1i // a comment' main.c plugin.c; echo 2 | tee other.txt > README";
  EXPECT_FALSE(is_measured_after(harmless, "./run read link && ./main load ./plugin.so > out; cat out"));
  EXPECT_THAT(entry().notes, Contains(HasSubstr("nothing that it executes or reads differs")));
  EXPECT_TRUE(is_measured_after(harmless, "./main", {"--runs", "6"}));
}

TEST_F(EditedRepository, IsMeasuredAfterAnEditOfAnythingThatItUses) {
  const std::pair<std::string, std::string> edits[] = {
      {"echo 2 > data.txt", "./main read data.txt"},
      {"echo 2 > data.txt", "./main read link"},
      {"echo 2 > data.txt", "cd inputs; ../main read ../data.txt"},
      {"echo 2 > data.txt", "test -s data.txt; ./main"},
      {"ln -sf other.txt link", "./main read link"},
      {"echo 2 > inputs/b", "ls inputs > /dev/null; ./main"},
      {"echo 2 > inputs/b", "test -e inputs/b; ./main"},
      {"echo true >> run", "./run"},
      {"echo 2 > rare.txt", "./main"},
      {"sed -i 's/1, 2/1, 3/' main.c", "./main"},
      {"sed -i 's/1/2/' plugin.c", "./main load ./plugin.so"},
      {"sed -i '1i // a comment' plugin.c", "./main read plugin.so"},  // As data, with its debug information.
  };
  for (const auto& [edit, command] : edits) EXPECT_TRUE(is_measured_after(edit, command)) << edit << " | " << command;
}

TEST_F(EditedRepository, IsMeasuredWhereItsInputsCannotBeKnown) {
  const std::string edit = "echo 2 > other.txt";
  const std::string shared = home / "shared";
  EXPECT_TRUE(is_measured_after(edit, "./main read " + shared, {"--setup", "cat other.txt > " + shared}));
  EXPECT_TRUE(is_measured_after(edit, "cat count 2> /dev/null; echo > count; ./main"));
  sh("mkfifo " + shared + ".pipe");
  EXPECT_TRUE(is_measured_after(edit, fmt::format("./main 3<> {}.pipe", shared)));
}

TEST_F(EditedRepository, IsDiagnosedWithoutSamples) {
  sh("echo 2 > README");
  ran = run_whyslow({"diagnose", "--base", "HEAD", "--build", "cc -g main.c -o main", "--", "./main"});
  EXPECT_EQ(ran.outcome.code, 0) << ran.errors;
  EXPECT_EQ(read_result(folder / "whyslow-out").cases.at(0).scoring, Scoring::not_measured);
}

TEST_F(EditedRepository, GivesACallThatRepeatsTheRunAnywhere) {
  sh("git branch before; echo 2 > README; git commit -qam next");
  ran = run_whyslow({"compare", "--base=before", "-o", home / "out", "--runs", "1", "--", "true"});
  const std::string commits = sh("printf '%s %s' $(git rev-parse before) \"--head $(git rev-parse HEAD)\"");
  EXPECT_EQ(read_result(home / "out").invocation, fmt::format("whyslow compare --base {} --runs 1 -- true", commits));
}

TEST_F(EditedRepository, SaysInItsResultThatTheBuildFailed) {
  ASSERT_TRUE(run_whyslow({"compare", "--base", "HEAD", "--", "true"}).outcome.ok());
  ran = run_whyslow({"compare", "--base", "HEAD", "--build", "expr 6 \\* 7 \\* 1000; false", "--", "true"});
  EXPECT_EQ(ran.outcome.code, 3);
  EXPECT_THAT(read_result(folder / "whyslow-out").error,
              ::testing::AllOf(HasSubstr("the build of"), Not(HasSubstr("42000"))));
  EXPECT_THAT(ran.errors, HasSubstr("42000"));
  EXPECT_EQ(read_result(folder / "whyslow-out/previous-run").cases.size(), 1U);
}

}  // namespace
}  // namespace whyslow
