#include "tests/support/testing.h"
#include "workflows/commands/doctor/machine_advice.h"

namespace whyslow::doctor {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Doctor : public testing::FolderTest {};

TEST_F(Doctor, TriesEachProfilerAndLeavesNothing) {
  const auto ran = run_whyslow({"doctor", "--runs", "10"});
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  for (const std::string name :
       {"cpu profile", "wall profile", "lock profile", "alloc profile", "--backend gperftools"}) {
    EXPECT_THAT(ran.output, ContainsRegex("ok +" + name));
  }
  EXPECT_THAT(ran.output, ContainsRegex("noise +[0-9.]+% between 10 runs"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(Doctor, SaysWhatADamagedInstallationLacks) {
  const fs::path built = testing::whyslow_program().parent_path();
  fs::copy(built / "whyslow", folder.path());
  fs::create_directory(folder / "lib");
  fs::copy(built / "lib/whyslow", folder / "lib/whyslow", fs::copy_options::recursive);
  const std::string output = sh("for agent in lib/whyslow/agent-*; do : > $agent; done; ./whyslow doctor --runs 10");
  EXPECT_THAT(output, ContainsRegex("BROKEN +alloc profile"));
  EXPECT_THAT(output, HasSubstr("A diagnosis here will lack"));
}

TEST_F(Doctor, AdvisesTheSmallestChange) {
  write_file(folder / "proc/sys/kernel/perf_event_paranoid", "3\n");
  EXPECT_THAT(perf_event_advice(folder.path()), HasSubstr("perf_event_paranoid=1 (it is 3)"));
  write_file(folder / "proc/self/status", "Name:\tx\nSeccomp:\t2\n");
  EXPECT_THAT(perf_event_advice(folder.path()),
              ContainsRegex("SYS_ADMIN, or .*PERFMON after .*paranoid=2 on the host"));
  write_file(folder / "proc/sys/kernel/perf_event_paranoid", "2\n");
  EXPECT_THAT(perf_event_advice(folder.path()), ::testing::EndsWith("start it with --cap-add PERFMON"));
  write_file(folder / "proc/sys/kernel/yama/ptrace_scope", "2\n");
  EXPECT_THAT(ptrace_advice(folder.path()), HasSubstr("ptrace_scope=1"));

  write_file(folder / "proc/loadavg", "3.50 1.00 1.00 1/100 5\n");
  write_file(folder / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  EXPECT_THAT(noise_advice(folder.path(), 4), ElementsAre(HasSubstr("load is 3.5"), HasSubstr("powersave")));
  EXPECT_THAT(noise_advice(folder.path(), 64), ElementsAre(HasSubstr("powersave")));
}

}  // namespace
}  // namespace whyslow::doctor
