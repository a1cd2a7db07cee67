#include "support/text.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

constexpr std::string_view kSpinner = R"(
static volatile long sink;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 150000000; ++i) sink += i; }
__attribute__((noinline)) void outer(void) { spin(); ++sink; }
int main(void) { outer(); return 0; }
)";

class ProfileCommands : public testing::FolderTest {
 protected:
  // Runs a script in which `whyslow` is the built program.
  std::string shell(const std::string& script) const {
    return sh("PATH='" + testing::whyslow_program().parent_path().string() + "':$PATH\n" + script);
  }
  bool can(const std::string& script) const {
    return launch::capture(command_in_folder(launch::shell(script))).outcome.ok();
  }

  std::string error_of(const std::vector<std::string>& arguments) const {
    const auto ran = run_whyslow(arguments);
    EXPECT_EQ(ran.outcome.code, 2);
    return ran.errors;
  }

  void build_spinner(const std::string& flags = "") const {
    write_file(folder / "spinner.c", kSpinner);
    sh("cc -O2 -g -fomit-frame-pointer spinner.c -o spinner " + flags);
  }
};

TEST_F(ProfileCommands, ConvertGoesThroughEveryFormatAndGzip) {
  EXPECT_EQ(shell("printf 'a;b 2\\na 1.5\\n' | gzip | whyslow convert - -o 1.pb.gz\n"
                  "gzip <1.pb.gz | whyslow convert -o 2.speedscope.json\n"
                  "gzip <2.speedscope.json >misnamed.txt; whyslow convert misnamed.txt -o 3.folded; cat 3.folded"),
            "a 1.5\na;b 2\n");
  EXPECT_EQ(shell("(echo 'a 1' | gzip; echo 'a 2' | gzip) | whyslow convert - 3.folded"), "a 4.5\na;b 2\n");
}

TEST_F(ProfileCommands, BadCallsLoseNothing) {
  shell("echo 'a;b 1' >in.folded; echo precious >out.folded; head -c 20 /dev/zero >zeros");
  EXPECT_THAT(error_of({"convert", "zeros", "-o", "out.folded"}), HasSubstr("zeros is not a profile"));
  EXPECT_THAT(error_of({"convert", "in.folded", "--focus", "c", "-o", "out.folded"}), HasSubstr("pass the filters"));
  EXPECT_THAT(error_of({"convert", "in.folded", "-o", "./in.folded"}), HasSubstr("overwrite the input"));
  EXPECT_THAT(error_of({"convert", "in.folded", "-o", "out.png"}), HasSubstr("--to"));
  EXPECT_THAT(error_of({"top", "absent"}), HasSubstr("cannot read absent"));
  EXPECT_EQ(shell("cat in.folded out.folded"), "a;b 1\nprecious\n");
}

TEST_F(ProfileCommands, AGzipBombIsRefused) {
  shell("yes \"a;$(printf %0999d 0)x 1\" | head -c 4000000 | gzip -9 >one; for i in $(seq 50); do cat one; done >bomb");
  EXPECT_THAT(error_of({"top", "bomb"}), HasSubstr("expands past the limit"));
}

TEST_F(ProfileCommands, TopCountsRecursionOnce) {
  write_file(folder / "in", "main;fib;fib;fib 6\nmain;fib;fib;add 3\nmain;other;fib 1\nmain;\x1b[31mred 10\n");
  EXPECT_EQ(shell("whyslow top in -n 2"),
            "samples: 20\n\n"
            "     self      %      total      %  function\n"
            "       10  50.0%         10  50.0%  red\n"
            "        7  35.0%         10  50.0%  fib\n"
            "and 3 more; -n 0 shows all\n");
  EXPECT_THAT(shell("whyslow top in --function '^fi' | tr -s ' '"),
              AllOf(HasSubstr("called from\n 6 30.0% 9 45.0% main\n 1 5.0% 1 5.0% other\n"),
                    HasSubstr("calls\n 3 15.0% 3 15.0% add\n")));
}

TEST_F(ProfileCommands, FlamegraphWorksInAPipe) {
  EXPECT_THAT(
      shell("echo 'main;parse 7' | whyslow flamegraph --title 'A <b>' --subtitle Below --width=777 --minwidth 1% "
            "--countname ticks --colors java --reverse --inverted"),
      AllOf(HasSubstr("A &lt;b&gt;"), HasSubstr("Below"), HasSubstr("\"777\""), HasSubstr("ticks"),
            HasSubstr("parse")));
  const std::string chart =
      shell("printf 'zebra 1\\nant 1\\nzebra 1\\n' | whyslow flamegraph --flamechart | grep -o '<title>[za][en]'");
  EXPECT_EQ(chart, "<title>ze\n<title>an\n<title>ze\n");
  EXPECT_THAT(shell("printf 'main;vanished 5 0\\nmain;kept 5 5\\n' | whyslow flamegraph"), HasSubstr("vanished"));
  EXPECT_THAT(shell("echo 'main;parse 7' | whyslow flamegraph -o page.html; head -c 200 page.html"),
              HasSubstr("<html"));
}

TEST_F(ProfileCommands, GoReadsOurPprofWithTheSameTotalAndNames) {
  if (!can("go tool -n pprof")) GTEST_SKIP() << "Go is not installed";
  EXPECT_THAT(shell("(for i in $(seq 100); do echo \"f$i 0.25\"; done; echo '(anonymous namespace)::spin<int> 75') |"
                    "whyslow convert -o out.pb.gz; go tool pprof -top out.pb.gz"),
              AllOf(HasSubstr("of 100 total"), HasSubstr("(anonymous namespace)::spin<int>")));
}

TEST_F(ProfileCommands, GperftoolsAddressesAreNamedOnlyByTheRightBinary) {
  build_spinner("-Wl,--no-as-needed -lprofiler");
  EXPECT_THAT(shell("CPUPROFILE=cpu.prof ./spinner; whyslow convert cpu.prof"), HasSubstr(";main;outer;spin "));
  shell("mv spinner moved; sed s/spin/wrong/ spinner.c | cc -O2 -xc - -o spinner; touch -d '1 hour' spinner");
  EXPECT_THAT(shell("whyslow convert cpu.prof 2>&1"),
              AllOf(Not(HasSubstr("wrong")), HasSubstr("newer than the profile")));
  EXPECT_THAT(shell("whyslow convert cpu.prof --binary moved"), HasSubstr(";main;outer;spin "));
}

TEST_F(ProfileCommands, PerfDataAgreesWithPerfScript) {
  if (!can("perf record -e cpu-clock:u true")) GTEST_SKIP() << "perf is not installed, or may not record";
  build_spinner();
  const std::string record = "perf record -q -e cpu-clock:u -F 500 --call-graph dwarf --user-callchains ";
  for (const std::string how :
       {"-o perf.data ./spinner", "-z -o perf.data sh -c './spinner; true'", "-o - ./spinner >perf.data"}) {
    shell(record + how);
    const std::string ours = shell("gzip -1 <perf.data | whyslow convert");
    EXPECT_THAT(ours, HasSubstr(";main;outer;spin ")) << how;
    EXPECT_EQ(parse(ours).profile.total(), parse(shell("perf script -G -i perf.data")).profile.total()) << how;
  }
  // perf keeps a copy of each sampled binary under its build id.
  shell(record + "./spinner; sed s/spin/wrong/ spinner.c | cc -O2 -xc - -o spinner");
  EXPECT_THAT(shell("whyslow convert perf.data"), HasSubstr(";main;outer;spin "));
  EXPECT_THAT(shell("rm -r ~/.debug; whyslow convert perf.data 2>&1"),
              AllOf(Not(HasSubstr("wrong")), HasSubstr("not the build")));
}

}  // namespace
}  // namespace whyslow::formats
