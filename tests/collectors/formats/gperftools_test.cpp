#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

constexpr std::string_view kMemoryMap =
    "1000-2000 r--p 00000000 00:00 7    /gone/my app\n"
    "2000-3000 r-xp 00001000 00:00 7    /gone/my app\n";

template <typename Word>
std::string cpu_profile() {
  return bytes_of(std::array<Word, 17>{0, 3, 0, 10000, 0, /**/ 3, 3, 0x2010, 0x2010, 0x2101, /**/ 1, 2, 0x9000, 0x2101,
                                       /**/ 0, 1, 0}) +
         std::string(kMemoryMap);
}

TEST(Gperftools, CpuProfilesOfBothWordSizesGiveOffsetsWithoutTheBinary) {
  for (const std::string& bytes : {cpu_profile<std::uint64_t>(), cpu_profile<std::uint32_t>()}) {
    const ProfileFile file = parse(bytes);
    EXPECT_EQ(to_folded(file.profile), "[my app+0x1100];[0x9000] 10000000\n[my app+0x1100];[my app+0x1010] 30000000\n");
    EXPECT_THAT(file.notes, ElementsAre(AllOf(HasSubstr("/gone/my app (not found)"), HasSubstr("--binary"))));
  }
}

TEST(Gperftools, ACutCpuProfileIsRefused) {
  EXPECT_THAT(refusal(cpu_profile<std::uint64_t>().substr(0, 70)), AllOf(HasSubstr("byte 56"), HasSubstr("cut short")));
}

TEST(Gperftools, ASampledHeapIsScaledUp) {
  // 1000 / (1 - exp(-1000 / 2000)) = 2541.49
  EXPECT_EQ(as_folded("heap profile: 1: 1000 [1: 1000] @ heap_v2/2000\r\n 1: 1000 [1: 1000] @ 0x11\r\n"),
            "[0x10] 2541\n");
}

TEST(Gperftools, AFullHeapProfileHasLiveAndAllocatedBytes) {
  const std::string text =
      "heap profile: 1: 64 [5: 320] @ heapprofile\n1: 64 [5: 320] @ 0x2011\n\nMAPPED_LIBRARIES:\n" +
      std::string(kMemoryMap);
  EXPECT_EQ(as_folded(text), "[my app+0x1010] 64\n");
  EXPECT_EQ(as_folded(text, {.sample_type = "alloc_space"}), "[my app+0x1010] 320\n");
  EXPECT_THAT(refusal("heap profile: 2: 128 [5: 320] @ heapprofile\n1: 64 [4: 256] @ 0x2011\n"),
              HasSubstr("cut short"));
}

constexpr std::string_view kGoStack =
    " @ 0x4b2e5d 0x4b2f11 0x46b2c1\n#\t0x4b2e5c\tmain.load+0x3c\t/my src/main.go:12\n#\t0x4b2f10\tmain.main+0x30\t/my "
    "src/main.go:22\n\n";

TEST(GoText, ProfilesNameTheirOwnFrames) {
  for (const std::string start : {"heap profile: 1: 8 [1: 8] @ heap/2\n1: 8 [1: 8]",
                                  "--- mutex:\ncycles/second=1000000000\n8 1", "goroutine profile: total 8\n8"}) {
    const std::string text = start + std::string(kGoStack);
    EXPECT_EQ(as_folded(text), "main.main;main.load 8\n");
    const ProfileFile file = parse(text);
    EXPECT_THAT(file.notes, ElementsAre());
    const Frame leaf = file.profile.frame(file.profile.node(file.profile.samples().at(0).stack).frame);
    EXPECT_EQ(file.profile.text(leaf.file), "/my src/main.go");
    EXPECT_EQ(leaf.line, 12);
    EXPECT_THAT(refusal(text.substr(0, text.rfind('#'))), HasSubstr("cut short"));
  }
}

TEST(GoText, SamplesMustAddUpToTheHeader) {
  for (const std::string start : {"heap profile: 1: 8 [2: 99] @ heap/2\n1: 8 [1: 8]", "goroutine profile: total 9\n8"})
    EXPECT_THAT(refusal(start + std::string(kGoStack)), HasSubstr("cut short"));
}

TEST(Gperftools, ContentionCyclesBecomeNanoseconds) {
  constexpr std::string_view kText =
      "--- contentionz 1 ---\ncycles/second = 2000000000\nsampling period = 10\n 600 3 @ 0x401001\n"
      "--- Memory map: ---\n\tdir=/gone\n  00400000-00500000: $dir/server\n";
  EXPECT_EQ(as_folded(kText), "[server+0x1000] 3000\n");
  EXPECT_EQ(as_folded(kText, {.sample_type = "contentions"}), "[server+0x1000] 30\n");
  EXPECT_THAT(refusal(kText.substr(0, kText.find("--- Memory map"))), HasSubstr("cut short"));
  EXPECT_THAT(parse(kText).notes, ElementsAre(HasSubstr("/gone/server")));
}

}  // namespace
}  // namespace whyslow::formats
