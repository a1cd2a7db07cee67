#include <csignal>

#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/build/changes/programs.h"
#include "workflows/diagnose/experiments/layout_control.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::diagnose {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;

// The base is committed, and the head is the working tree unless a script commits it.
class Causes : public testing::FolderTest {
 protected:
  void commit_base(const std::string& script) const {
    sh("git init -q; echo out > .gitignore\n" + script + "\ngit add -A; git commit -qm base; git tag base");
  }

  // A script whose time is set by the last line of a data file, and 40 other lines that can be edited apart.
  void commit_script_and_data() const {
    commit_base(
        R"sh(seq -f 'unused %g' 80 > data; echo 0.01 >> data; echo 'sleep "$(tail -n 1 data)"; echo done' > run.sh)sh");
  }

  Result diagnose(const std::string& options) {
    output = sh(shell_line({{testing::whyslow_program()}}) + " diagnose --base base -o out --kind cpu,wall " + options +
                " 2>&1");
    return read_result(folder / "out");
  }

  static const Finding& confirmed_in(const Case& entry) {
    const Finding& finding = entry.explanation.findings.at(0);
    EXPECT_EQ(finding.certainty, Certainty::confirmed);
    return finding;
  }
  static auto has_unusable(const std::string& why) {
    return Contains(
        AllOf(Field(&Experiment::outcome, Experiment::Outcome::unusable), Field(&Experiment::detail, HasSubstr(why))));
  }

  std::string output;
};

TEST_F(Causes, ACommitThatOnlyTheBaseHasIsSaidToBeLacking) {
  commit_script_and_data();
  sh("git tag older; sed -i s/0.01/0.08/ data; git commit -qam slower; git tag -f base; git checkout -q older");
  const Case entry = diagnose("-- sh run.sh").cases.at(0);
  EXPECT_TRUE(confirmed_in(entry).cause.value_or(Cause{}).head_lacks_commit);
  EXPECT_THAT(output, HasSubstr("confirmed: the head lacks " + sh("git rev-parse base").substr(0, 7)));
}

TEST_F(Causes, AnUncommittedEditOfADataFileIsConfirmedAndItsPatchUndoesIt) {
  commit_script_and_data();
  sh("sed -i '1s/$/ x/; 9s/$/ x/; s/0.01/0.08/' data; echo '# fine' >> run.sh");
  const std::string before = sh("git status --short; git diff");
  const Case entry = diagnose("-- sh run.sh").cases.at(0);
  const Finding& finding = confirmed_in(entry);
  EXPECT_THAT(finding.cause.value_or(Cause{}).hunk, HasSubstr("\n-0.01\n+0.08\n"));
  EXPECT_NEAR(finding.share + entry.explanation.unexplained.value_or(9), 1, 1e-9);
  EXPECT_EQ(sh("git status --short; git diff"), before);
  EXPECT_THAT(output, HasSubstr("undo it: git apply out/undo.patch"));
  EXPECT_EQ(sh("git apply out/undo.patch; sed -n '1p; $p' data"), "unused 1 x\n0.01\n");
  EXPECT_THAT(run_whyslow({"diff", "out", "-o", (home / "again").string()}).output, HasSubstr("confirmed"));
}

TEST_F(Causes, OverARangeTheCommitIsFoundFirst) {
  commit_script_and_data();
  sh(R"(for n in 0 1 2 3 4 5 6 7; do
          for line in 1 3 5; do sed -i "$((n * 8 + line))s/$/ x/" data; done
          [ $n != 5 ] || sed -i 's/0.01/0.08/' data
          git commit -qam "step $n"; done)");
  const Case entry = diagnose("-- sh run.sh").cases.at(0);
  EXPECT_EQ(confirmed_in(entry).cause.value_or(Cause{}).subject, "step 5");
  EXPECT_THAT(entry.explanation.experiments, Contains(Field(&Experiment::variant, ::testing::StartsWith("commit "))));
  EXPECT_EQ(sh("git apply out/undo.patch; git diff --numstat; tail -n 1 data"), "1\t1\tdata\n0.01\n");

  sh("git checkout -q .; sed -i 's/0.08/0.080/' data; git commit -qam respell");
  const Case rewritten = diagnose("-- sh run.sh").cases.at(0);
  EXPECT_EQ(confirmed_in(rewritten).cause.value_or(Cause{}).subject, "step 5");
  EXPECT_EQ(confirmed_in(rewritten).patch, "");
  EXPECT_THAT(rewritten.explanation.remarks, Contains(HasSubstr("no patch for the head")));
}

TEST_F(Causes, AVariantThatHangsFillsMemoryOrPrintsSomethingElseIsDiscarded) {
  const std::pair<std::string, std::string> faults[] = {{"sleep 1000", "does not end"},
                                                        {"head -c 2G /dev/zero | tail | sleep 1000", "memory"},
                                                        {"echo", "prints something else"}};
  for (const auto& [fault, why] : faults) {
    sh("rm -rf .git");
    commit_base("printf 'one=1\\n:\\ntwo=1\\n:\\nsleep 0.01\\n[ $one = $two ] || { " + fault + "; }\\n' > run.sh");
    sh("sed -i 's/=1/=2/; s/0.01/0.06/' run.sh");
    const Case entry = diagnose("-- sh run.sh").cases.at(0);
    EXPECT_THAT(entry.explanation.experiments, has_unusable(why));
    EXPECT_THAT(confirmed_in(entry).patch,
                AllOf(HasSubstr("+sleep 0.01"), Not(HasSubstr("+one")), Not(HasSubstr("+two"))));
  }
}

TEST_F(Causes, AVariantThatSkipsTheWorkIsNoAnswer) {
  write_file(folder / "bench.c", R"(#include <unistd.h>
int pause_us = 40000;
__attribute__((noipa)) void store(void) { usleep(pause_us); }
int main(void) {
  store();
  getpid();
}
)");
  commit_base("");
  sh("sed -i 's/40000/90000/; /^  store/d; s/^}/  return store(), 0;\\n}/' bench.c");
  const Case entry = diagnose("--build 'cc -O1 bench.c -o bench' -- ./bench").cases.at(0);
  EXPECT_THAT(entry.explanation.experiments, has_unusable("skips the work in store"));
  EXPECT_THAT(confirmed_in(entry).cause.value_or(Cause{}).hunk, HasSubstr("+int pause_us = 90000"));
}

TEST_F(Causes, TheCasesOfASuiteShareTheirBuildsAndAnImprovementHasNoUndoPatch) {
  commit_base("printf ':\\nsleep 0.07\\n:\\n:\\n' > run.sh");
  sh("sed -i 's/0.07/0.01/; $s/$/ $1/' run.sh");
  const fs::path builds = home / "builds";
  const Result result =
      diagnose("--build 'cat run.sh | cksum >> " + builds.string() + "' --param n=a,b,c -- sh run.sh {n}");
  for (const Case& entry : result.cases) EXPECT_LT(confirmed_in(entry).delta, 0);
  EXPECT_EQ(sh("sort " + builds.string() + " | uniq -d"), "");
  EXPECT_THAT(output, AllOf(HasSubstr("the same cause is confirmed for"), Not(HasSubstr("undo it"))));
}

TEST_F(Causes, AnInterruptedSearchKeepsTheVerdictAndGoesOnFromWhereItWas) {
  commit_script_and_data();
  sh("sed -i '1~2s/^unused/spare/; s/0.01/0.08/' data");
  // The third variant's build reports that it has begun, and then never ends.
  const std::string count = (home / "count").string();
  const std::string build =
      "--build 'echo >> " + count + "; [ $(wc -l < " + count + ") != 5 ] || sleep 1000' -- sh run.sh";
  launch::Process process(command_in_folder(launch::shell(
      shell_line({{testing::whyslow_program()}}) + " diagnose --base base -o out " + build +
      " & until [ $(cat 2>/dev/null " + count + " | wc -l) = 5 ]; do sleep 0.1; done; kill $!; wait $!")));
  process.release();
  EXPECT_EQ(process.wait().code, 128 + SIGTERM);
  const whyslow::Run run = read_run(folder / "out");
  const Case& entry = run.result.cases.at(0);
  EXPECT_EQ(entry.verdict, Verdict::regressed);
  EXPECT_FALSE(run.captures.at(0).head.empty());
  EXPECT_THAT(entry.explanation.findings, Not(Contains(Field(&Finding::certainty, Certainty::confirmed))));
  EXPECT_THAT(entry.explanation.remarks, AllOf(Contains(HasSubstr("is one of these 20 edits")),
                                               Contains(HasSubstr("To go on: whyslow diagnose"))));

  const Case continued = diagnose(build).cases.at(0);
  EXPECT_THAT(confirmed_in(continued).patch, HasSubstr("+0.01"));
  EXPECT_EQ(continued.explanation.experiments.at(0).outcome, Experiment::Outcome::as_base);
}

TEST_F(Causes, TheBudgetEndsABuildThatHangs) {
  commit_script_and_data();
  sh("sed -i '1s/$/ x/; s/0.01/0.08/' data");
  const Case entry =
      diagnose("--confirm-budget 1s --build '[ $(grep -c \"x$\\|0.08\" data) != 1 ] || sleep 1000' -- sh run.sh")
          .cases.at(0);
  EXPECT_THAT(entry.explanation.remarks,
              Contains(HasSubstr("ran out of time. To go on: whyslow diagnose --confirm-budget 1m ")));
  EXPECT_THAT(output, AllOf(HasSubstr("not confirmed: the cause is one of these 2 edits"), Not(HasSubstr("undo it"))));
}

TEST_F(Causes, CompareSaysWhenMovedCodeCouldBeTheCause) {
  // It prints its score, so the verdict does not rest on timing.
  commit_base(R"(cat > a.c <<'END'
#include <stdio.h>
__asm__(".text\n.skip 16");
__attribute__((noinline)) void busy(void) { for (volatile int i = 0; i < 99000000; i += 1) {} }
int main(void) { busy(); puts("BenchmarkBusy 1 100 ns/op"); }
END)");
  const auto notes_after = [&](const std::string& edit) {
    sh("git checkout -q a.c; sed -i 's/ 100 ns/ 120 ns/; " + edit + "' a.c");
    sh(shell_line({{testing::whyslow_program()}}) +
       " compare --base base -o out --runs 6 --build 'cc -O1 a.c -o a' -- ./a 2>&1");
    const Case entry = read_result(folder / "out").cases.at(0);
    EXPECT_EQ(entry.verdict, Verdict::regressed);
    return entry.notes;
  };
  const auto doubt = Contains(HasSubstr("may be code layout, and no edit: busy has the same instructions"));
  EXPECT_THAT(notes_after("s/skip 16/skip 48/"), doubt);
  EXPECT_THAT(notes_after(""), Not(doubt));
  EXPECT_THAT(notes_after("s/skip 16/skip 48/; s/i += 1/i += 2/"), Not(doubt));
}

// An edit only moves the busy loop. The program reports its own score, which follows the loop's address.
class MovedCode : public Causes {
 protected:
  // Both arguments are C: the padded program's score in its `run`, and what the head does besides.
  void expect_a_control_and_no_cause(const std::string& padded_score, const std::string& head_also = "0") {
    fs::copy(testing::source_path("include/whyslow.h"), folder.path());
    commit_base(R"(cat > a.c <<'END'
#include <stdio.h>
#include <unistd.h>
#include "whyslow.h"
__asm__(".text\n.skip 16"); enum { MOVED = 0 };
__attribute__((noinline)) void busy(int steps) { for (volatile int i = 0; i < steps; i++) {} }
int main(void) {
  FILE* runs = fopen(PADDED ? "runs" : "/dev/null", "a");
  fputc('x', runs);
  const long run = ftell(runs);
  whyslow_begin();
  busy(MOVED ? 90000000 : 50000000);
  if (MOVED) HEAD_ALSO;
  whyslow_end(1);
  whyslow_metric("time", PADDED ? PADDED_SCORE : MOVED ? 120 : 100, "ns", WHYSLOW_LOWER_IS_BETTER);
}
END)");
    sh("sed -i 's/skip 16/skip 48/; s/MOVED = 0/MOVED = 1/' a.c");
    const std::string macros = "-DPADDED_SCORE=\"" + padded_score + "\" -DHEAD_ALSO=\"" + head_also + '"';
    const Case entry =
        diagnose("--build 'cc -O1 -DPADDED=$(grep -c pushsection a.c) " + macros + " a.c -o a' -- ./a").cases.at(0);
    EXPECT_THAT(output, HasSubstr("to rule out code layout"));
    EXPECT_THAT(entry.explanation.findings, Not(Contains(Field(&Finding::certainty, Certainty::confirmed)))) << output;
  }
};

TEST_F(MovedCode, AControlThatNoiseHidesConfirmsNothing) { expect_a_control_and_no_cause("70 + run % 2 * 90"); }

TEST_F(MovedCode, AControlWhoseFirstRunsAreLuckyConfirmsNothing) {
  expect_a_control_and_no_cause("run <= 3 ? 100 : 120");
}

TEST_F(MovedCode, AnotherMechanismInTheProfilesDoesNotSkipTheControl) {
  expect_a_control_and_no_cause("120", "usleep(100000)");
  EXPECT_THAT(output, HasSubstr("code layout: the difference goes"));
}

class Linkers : public Causes, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, Linkers, ::testing::Values("-Wl,--gc-sections,-u,busy,-u,cold", "-fuse-ld=mold"));

TEST_P(Linkers, TheControlForLayoutPutsTheCodeBackAtTheHeadsAddress) {
  commit_base(
      R"(printf 'int cold(int x) { return x; }\nint busy(int x) { return x * 3; }\nint main(void) {}\n' > a.c)");
  sh("sed -i '1s/return x/return x * x % 77 + x % 13/' a.c");
  setenv("XDG_CACHE_HOME", home.path().c_str(), 1);
  const revisions::Builder builder(std::make_shared<revisions::Repository>(folder.path()),
                                   {.build = "cc -O2 -ffunction-sections a.c -o a " + GetParam()});
  const revisions::Sides sides = builder.build_both({"base"});
  const auto address_in = [](const revisions::BuiltSide& side) {
    return changes::Programs({side.root / "a"}, {"busy"}).pieces_of({"busy"}).at(0).symbol->address;
  };
  ASSERT_NE(address_in(sides.base), address_in(sides.head));
  const Diff diff(*sides.head.repository, sides.base.tree, sides.head.tree);
  Budget budget(std::nullopt, 1);
  Variants variants(sides.base, sides.head, budget);
  const std::vector<explain::CostlyFrame> stack{{"busy", "a.c", "a"}};
  const auto controls =
      layout_controls(diff, variants, sides.head, sides.base, stack, 1.2).value_or(std::vector<std::string>());
  ASSERT_EQ(controls.size(), 1);
  EXPECT_EQ(address_in(variants.build(controls[0]).side.value()), address_in(sides.head));
  EXPECT_EQ(layout_controls(diff, variants, sides.head, sides.base, stack, 5), std::vector<std::string>());
}

}  // namespace
}  // namespace whyslow::diagnose
